# An Alertmanager config under which one cause makes one notification.
# Merge the route and the inhibitions into your own, and give the receivers somewhere to send.
route:
  receiver: platform
  routes:
    - matchers: ['alertname =~ "Tfwatch.+"']
      # Expired credentials fail many workspaces at once. That is one message.
      group_by: [alertname]
      # Long enough for an inhibiting alert to arrive before the alert that it hides is sent.
      group_wait: 1m
      repeat_interval: 24h
      routes:
        # Deletes have a message of their own, where nothing buries them. So has the backlog.
        - matchers: ['alertname =~ "Tfwatch(PendingDelete|ChangeWaiting)"']
          routes: &teams
            # Alerts carry their workspace's labels.
            - matchers: ['team = "payments"']
              receiver: payments
        # One edit would end a whole group, however many workspaces it reaches.
        - matchers: ['address != ""', 'group != ""']
          group_by: [group]
          routes: *teams
        # A workspace's other findings arrive together, as do the instances of one resource.
        - matchers: ['address != ""']
          group_by: [workspace]
          routes: *teams

inhibit_rules:
  # A resource alerts under one name: the finding, if tfwatch pushes it; else phantom, else hazard,
  # else recurring replacement. Drift is a fact of its own, which a phantom or a hazard must not hide.
  - source_matchers: ['alertname = "TfwatchFinding"']
    target_matchers: ['alertname =~ "Tfwatch(Phantom|Hazard|Drift|RecurringReplacement)"']
    equal: [workspace, address]
  - source_matchers: ['alertname = "TfwatchPhantom"']
    target_matchers: ['alertname =~ "Tfwatch(Hazard|RecurringReplacement)"']
    equal: [workspace, address]
  - source_matchers: ['alertname =~ "Tfwatch(Hazard|Drift)"']
    target_matchers: ['alertname = "TfwatchRecurringReplacement"']
    equal: [workspace, address]

  # That a change is old is no news beside these. No alert about a finding hides a delete.
  - source_matchers: ['alertname =~ "Tfwatch(Finding|PendingDelete|RecurringReplacement)"']
    target_matchers: ['alertname = "TfwatchChangeWaiting"']
    equal: [workspace, address]

  - source_matchers: ['alertname =~ "Tfwatch(QueueBehind|NotRecording)"']
    target_matchers: ['alertname = "TfwatchWorkspaceOverdue"']

  # Without scrapes the other rules' alerts run out. Nobody should be told that they have resolved.
  - source_matchers: ['alertname = "TfwatchAbsent"']
    target_matchers: ['alertname =~ "Tfwatch.+"', 'alertname !~ "Tfwatch(Absent|Finding|NotRecording|Test)"']

receivers:
  - name: platform
  - name: payments
