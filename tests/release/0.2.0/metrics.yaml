- at:
  - tfwatch_replacement_streak_runs
  - tfwatch_finding_silenced
  - tfwatch_finding_cascade
  - tfwatch_finding_drifted
  has: gauge {address} {workspace}
- at:
  - tfwatch_finding_info
  has: gauge {action} {address} {cause} {verdict} {workspace}
- at:
  - tfwatch_finding_since_timestamp_seconds
  has: gauge {address} {group} {verdict} {workspace}
- at:
  - tfwatch_hazard_info
  has: gauge {address} {hazard} {workspace}
- at:
  - tfwatch_findings
  has: gauge {verdict} {workspace}
- at:
  - tfwatch_findings_omitted
  - tfwatch_workspace_info
  - tfwatch_last_run_success
  - tfwatch_failure_streak_runs
  - tfwatch_last_success_timestamp_seconds
  - tfwatch_next_run_timestamp_seconds
  - tfwatch_plan_timeout_seconds
  has: gauge {workspace}
- at:
  - tfwatch_group_workspaces
  has: gauge {action} {address} {cause} {group} {origin} {verdict}
- at:
  - tfwatch_groups_omitted
  - tfwatch_recurrence_runs
  - tfwatch_queue_depth
  - tfwatch_queue_lag_seconds
  - tfwatch_discovery_problems
  - tfwatch_recording_up
  - tfwatch_config_last_reload_successful
  - tfwatch_config_last_reload_success_timestamp_seconds
  has: gauge
- at:
  - tfwatch_runs
  has: counter {result}
- at:
  - tfwatch_plan_duration_seconds
  has: histogram {le} {result}
- at:
  - tfwatch_notification_failures
  has: counter {receiver}
- at:
  - tfwatch_outbox_messages
  - tfwatch_outbox_oldest_age_seconds
  - tfwatch_outbox_refused_messages
  has: gauge {receiver}
- at:
  - tfwatch_build_info
  has: gauge {version}
