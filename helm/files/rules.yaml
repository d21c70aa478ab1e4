# Made from monitoring/rules.yaml by scripts/render_monitoring.py.
groups:
  - name: tfwatch
    rules:
      # One series per workspace, with the labels to route by. PromQL can only join labels that it is
      # given by name: to route by others, edit the list here, in the next rule and in TfwatchPhantom.
      # The newest sample wins, so a workspace whose labels have just changed is not there twice.
      - record: tfwatch:workspaces
        expr: |
          group by (workspace, team, owner, env, environment) (
            topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          )

      - record: tfwatch:unsilenced_findings
        expr: |
          (max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0)
          + on (workspace) group_left (team, owner, env, environment) tfwatch:workspaces

      # The findings that may alert: not silenced, and not following from another finding.
      - record: tfwatch:root_findings
        expr: |
          tfwatch:unsilenced_findings unless on (workspace, address)
          max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m])) == 1

      # It carries `group`, so that Alertmanager can send one cause once. An older tfwatch exports none.
      # The other alerts outlast a change of cause, and so of group, which would make them fire anew.
      - alert: TfwatchPhantom
        expr: |
          tfwatch:root_findings * on (workspace, address) group_right (team, owner, env, environment)
          group by (workspace, address, group) (
            last_over_time(tfwatch_finding_since_timestamp_seconds{verdict="phantom"}[10m])
            or on (workspace, address)
            last_over_time(tfwatch_finding_info{verdict="phantom"}[10m])
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.address }} in {{ $labels.workspace }} has a change that applying will not settle."
          command: &explain >-
            tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}'
            -w '{{ reReplaceAll "'" "'\\''" $labels.workspace }}'

      - alert: TfwatchRecurringReplacement
        expr: |
          tfwatch:root_findings and on (workspace, address)
          last_over_time(tfwatch_replacement_streak_runs[10m])
            >= scalar(max(last_over_time(tfwatch_recurrence_runs[10m])))
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.address }} in {{ $labels.workspace }} is replaced in plan after plan."
          command: *explain

      - alert: TfwatchHazard
        expr: |
          tfwatch:root_findings and on (workspace, address)
          last_over_time(tfwatch_hazard_info[10m])
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.address }} in {{ $labels.workspace }} has a hazard. Read it before the next apply."
          command: *explain

      # Drift that rides on a phantom, or on a cascade, is the resource's own, and no root speaks for it.
      - alert: TfwatchDrift
        expr: |
          (
            tfwatch:root_findings and on (workspace, address)
            last_over_time(tfwatch_finding_info{verdict="drift"}[10m])
          )
          or
          (
            tfwatch:unsilenced_findings and on (workspace, address)
            max_over_time(tfwatch_finding_drifted[10m]) == 1
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.address }} in {{ $labels.workspace }} was changed outside Terraform."
          command: *explain

      - alert: TfwatchPendingDelete
        expr: |
          tfwatch:root_findings and on (workspace, address)
          last_over_time(tfwatch_finding_info{action="delete"}[10m])
        labels:
          severity: warning
        annotations:
          summary: "The next apply in {{ $labels.workspace }} will destroy {{ $labels.address }}."
          command: *explain

      # The age is in the history, not in `for`, so a restart of Prometheus does not start the week again.
      - alert: TfwatchChangeWaiting
        expr: |
          tfwatch:root_findings and on (workspace, address)
          time() - last_over_time(tfwatch_finding_since_timestamp_seconds{verdict="pending"}[10m]) > 7 * 86400
        labels:
          severity: info
        annotations:
          summary: "A change to {{ $labels.address }} in {{ $labels.workspace }} has not been applied for a week."
          command: *explain

      - alert: TfwatchFindingsOmitted
        expr: |
          tfwatch:workspaces and on (workspace)
          last_over_time(tfwatch_findings_omitted[10m]) > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.workspace }} has more findings than are exported, and the rest cannot alert."
          command: tfwatch status

      # One failure is often a passing fault of a provider's API.
      - alert: TfwatchPlanFailing
        expr: |
          tfwatch:workspaces and on (workspace)
          last_over_time(tfwatch_failure_streak_runs[10m]) >= 2
        labels:
          severity: warning
        annotations:
          summary: "Plans of {{ $labels.workspace }} keep failing, so its findings are out of date."
          command: &runs >-
            tfwatch runs -w '{{ reReplaceAll "'" "'\\''" $labels.workspace }}'

      # A run that has fallen due may wait 15 minutes for a slot, and then take its whole timeout.
      - alert: TfwatchWorkspaceOverdue
        expr: |
          tfwatch:workspaces and on (workspace)
          time() - max by (workspace) (last_over_time(tfwatch_next_run_timestamp_seconds[10m]))
            > max by (workspace) (last_over_time(tfwatch_plan_timeout_seconds[10m])) + 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workspace }} has missed its schedule."
          command: *runs

      # Fires before the workspaces in the queue are overdue, so that it can inhibit their alerts.
      - alert: TfwatchQueueBehind
        expr: max(last_over_time(tfwatch_queue_lag_seconds[10m])) > 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Plans are waiting more than 15 minutes for a free slot.

      # `for` outlasts the ten minutes, so a receiver that was away for a moment does not alert.
      # A message that was given up on does, for the rest of the hour.
      - alert: TfwatchNotificationsFailing
        expr: |
          max by (receiver) (last_over_time(tfwatch_outbox_oldest_age_seconds[10m])) > 60
          or
          max by (receiver) (increase(tfwatch_notification_failures_total[10m])) > 0
          or
          max by (receiver) (delta(tfwatch_outbox_refused_messages[1h])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "tfwatch cannot deliver notifications to {{ $labels.receiver }}."
          command: tfwatch doctor

      - alert: TfwatchDiscoveryFailing
        expr: max(last_over_time(tfwatch_discovery_problems[10m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A discover entry keeps failing, so some workspaces may not be watched.
          command: tfwatch doctor

      # Each replica reloads for itself, hence min. Pods that are gone count only while none answers.
      - alert: TfwatchReloadFailed
        expr: |
          (
            min(tfwatch_config_last_reload_successful)
            or
            min(last_over_time(tfwatch_config_last_reload_successful[10m]))
          ) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: tfwatch refused its changed config and still runs on the old one.
          command: tfwatch doctor

      # A daemon that cannot write still serves its last findings. Replicas count as in the rule above.
      - alert: TfwatchNotRecording
        expr: (min(tfwatch_recording_up) or min(last_over_time(tfwatch_recording_up[10m]))) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: tfwatch cannot record runs, so nothing new can alert. Check its disk and database.
          command: tfwatch doctor

      # Fires while the other alerts still stand, so that it can inhibit their false resolution.
      - alert: TfwatchAbsent
        expr: absent(tfwatch_build_info)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No tfwatch can be scraped, so nothing is being watched.
