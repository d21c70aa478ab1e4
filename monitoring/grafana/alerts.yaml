# Made from monitoring/rules.yaml by scripts/render_monitoring.py.
apiVersion: 1
groups:
- orgId: 1
  name: tfwatch
  folder: tfwatch
  interval: 1m
  rules:
  - uid: tfwatch-phantom
    title: TfwatchPhantom
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) + on
          (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner, env,
          environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) unless on (workspace, address) max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m]))
          == 1) * on (workspace, address) group_right (team, owner, env, environment) group by (workspace,
          address, group) ( last_over_time(tfwatch_finding_since_timestamp_seconds{verdict="phantom"}[10m])
          or on (workspace, address) last_over_time(tfwatch_finding_info{verdict="phantom"}[10m]) )
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.address }} in {{ $labels.workspace }} has a change that applying will not settle.'
      command: tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}' -w '{{ reReplaceAll "'"
        "'\\''" $labels.workspace }}'
  - uid: tfwatch-recurring-replacement
    title: TfwatchRecurringReplacement
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) + on
          (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner, env,
          environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) unless on (workspace, address) max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m]))
          == 1) and on (workspace, address) last_over_time(tfwatch_replacement_streak_runs[10m]) >= scalar(max(last_over_time(tfwatch_recurrence_runs[10m])))
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.address }} in {{ $labels.workspace }} is replaced in plan after plan.'
      command: tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}' -w '{{ reReplaceAll "'"
        "'\\''" $labels.workspace }}'
  - uid: tfwatch-hazard
    title: TfwatchHazard
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) + on
          (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner, env,
          environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) unless on (workspace, address) max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m]))
          == 1) and on (workspace, address) last_over_time(tfwatch_hazard_info[10m])
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.address }} in {{ $labels.workspace }} has a hazard. Read it before the next
        apply.'
      command: tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}' -w '{{ reReplaceAll "'"
        "'\\''" $labels.workspace }}'
  - uid: tfwatch-drift
    title: TfwatchDrift
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: ( (((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) +
          on (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner,
          env, environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) unless on (workspace, address) max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m]))
          == 1) and on (workspace, address) last_over_time(tfwatch_finding_info{verdict="drift"}[10m])
          ) or ( ((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) +
          on (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner,
          env, environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) and on (workspace, address) max_over_time(tfwatch_finding_drifted[10m]) == 1 )
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.address }} in {{ $labels.workspace }} was changed outside Terraform.'
      command: tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}' -w '{{ reReplaceAll "'"
        "'\\''" $labels.workspace }}'
  - uid: tfwatch-pending-delete
    title: TfwatchPendingDelete
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) + on
          (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner, env,
          environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) unless on (workspace, address) max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m]))
          == 1) and on (workspace, address) last_over_time(tfwatch_finding_info{action="delete"}[10m])
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: The next apply in {{ $labels.workspace }} will destroy {{ $labels.address }}.
      command: tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}' -w '{{ reReplaceAll "'"
        "'\\''" $labels.workspace }}'
  - uid: tfwatch-change-waiting
    title: TfwatchChangeWaiting
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (((max by (workspace, address) (last_over_time(tfwatch_finding_silenced[10m])) == 0) + on
          (workspace) group_left (team, owner, env, environment) (group by (workspace, team, owner, env,
          environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          ))) unless on (workspace, address) max by (workspace, address) (last_over_time(tfwatch_finding_cascade[10m]))
          == 1) and on (workspace, address) time() - last_over_time(tfwatch_finding_since_timestamp_seconds{verdict="pending"}[10m])
          > 7 * 86400
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: info
    annotations:
      summary: A change to {{ $labels.address }} in {{ $labels.workspace }} has not been applied for a
        week.
      command: tfwatch explain '{{ reReplaceAll "'" "'\\''" $labels.address }}' -w '{{ reReplaceAll "'"
        "'\\''" $labels.workspace }}'
  - uid: tfwatch-findings-omitted
    title: TfwatchFindingsOmitted
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (group by (workspace, team, owner, env, environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          )) and on (workspace) last_over_time(tfwatch_findings_omitted[10m]) > 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 1h
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.workspace }} has more findings than are exported, and the rest cannot alert.'
      command: tfwatch status
  - uid: tfwatch-plan-failing
    title: TfwatchPlanFailing
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (group by (workspace, team, owner, env, environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          )) and on (workspace) last_over_time(tfwatch_failure_streak_runs[10m]) >= 2
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 0s
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: Plans of {{ $labels.workspace }} keep failing, so its findings are out of date.
      command: tfwatch runs -w '{{ reReplaceAll "'" "'\\''" $labels.workspace }}'
  - uid: tfwatch-workspace-overdue
    title: TfwatchWorkspaceOverdue
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (group by (workspace, team, owner, env, environment) ( topk by (workspace) (1, max_over_time(timestamp(tfwatch_workspace_info)[10m:]))
          )) and on (workspace) time() - max by (workspace) (last_over_time(tfwatch_next_run_timestamp_seconds[10m]))
          > max by (workspace) (last_over_time(tfwatch_plan_timeout_seconds[10m])) + 900
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 5m
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workspace }} has missed its schedule.'
      command: tfwatch runs -w '{{ reReplaceAll "'" "'\\''" $labels.workspace }}'
  - uid: tfwatch-queue-behind
    title: TfwatchQueueBehind
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: max(last_over_time(tfwatch_queue_lag_seconds[10m])) > 900
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 5m
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: Plans are waiting more than 15 minutes for a free slot.
  - uid: tfwatch-notifications-failing
    title: TfwatchNotificationsFailing
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: max by (receiver) (last_over_time(tfwatch_outbox_oldest_age_seconds[10m])) > 60 or max by
          (receiver) (increase(tfwatch_notification_failures_total[10m])) > 0 or max by (receiver) (delta(tfwatch_outbox_refused_messages[1h]))
          > 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 15m
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: tfwatch cannot deliver notifications to {{ $labels.receiver }}.
      command: tfwatch doctor
  - uid: tfwatch-discovery-failing
    title: TfwatchDiscoveryFailing
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: max(last_over_time(tfwatch_discovery_problems[10m])) > 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 15m
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: A discover entry keeps failing, so some workspaces may not be watched.
      command: tfwatch doctor
  - uid: tfwatch-reload-failed
    title: TfwatchReloadFailed
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: ( min(tfwatch_config_last_reload_successful) or min(last_over_time(tfwatch_config_last_reload_successful[10m]))
          ) == 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 5m
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: tfwatch refused its changed config and still runs on the old one.
      command: tfwatch doctor
  - uid: tfwatch-not-recording
    title: TfwatchNotRecording
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: (min(tfwatch_recording_up) or min(last_over_time(tfwatch_recording_up[10m]))) == 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 5m
    noDataState: OK
    execErrState: KeepLast
    labels:
      severity: warning
    annotations:
      summary: tfwatch cannot record runs, so nothing new can alert. Check its disk and database.
      command: tfwatch doctor
  - uid: tfwatch-absent
    title: TfwatchAbsent
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: absent(tfwatch_build_info)
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: math
        expression: is_number($A) || is_nan($A) || is_inf($A)
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: No tfwatch can be scraped, so nothing is being watched.
