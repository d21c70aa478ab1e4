- at:
  - GET /
  - GET /workspaces/prod
  - GET /findings/1
  - GET /report
  - GET /silences
  has: text/html
- at:
  - GET /healthz
  - GET /readyz
  - GET /metrics
  has: text/plain
- at:
  - GET /api/v1/status
  - GET /api/v1/workspaces
  - GET /api/v1/findings
  has: 200:application/json label:array workspace:array
- at:
  - GET /api/v1/status 200
  has: findings:array groups:array schema:integer workspaces:array
- at:
  - GET /api/v1/status 200 .workspaces[]
  - GET /api/v1/workspaces 200 .workspaces[]
  - POST /api/v1/ingest 200 .workspaces[]
  has: advice:string error:string error_kind:string failing_since:string group:string labels:object last_run:string
    name:string next_run:string origin:string result=changes result=clean result=failed retired:boolean
    skipped:boolean warnings:array
- at:
  - GET /api/v1/status 200 .findings[]
  - GET /api/v1/findings 200 .findings[]
  - GET /api/v1/findings/{finding_id} 200 .finding
  - GET /api/v1/findings/{finding_id} 200 .cascade[]
  - GET /api/v1/findings/{finding_id} 200 .root
  - GET /api/v1/findings/{finding_id} 200 .superseded.finding
  - GET /api/v1/findings/{finding_id} 200 .superseded.cascade[]
  - GET /api/v1/findings/{finding_id} 200 .superseded.root
  - GET /api/v1/explain 200 .finding
  - GET /api/v1/explain 200 .cascade[]
  - GET /api/v1/explain 200 .root
  - GET /api/v1/explain 200 .superseded.finding
  - GET /api/v1/explain 200 .superseded.cascade[]
  - GET /api/v1/explain 200 .superseded.root
  - POST /api/v1/reset 200 .reset[]
  - POST /api/v1/reset 200 .unchanged[]
  - POST /api/v1/ingest 200 .findings[]
  has: action:string address:string attributes:array began_with_commit:boolean cause=cascade cause=config_change
    cause=contested cause=decaying_value cause=deferred_read cause=equivalent_value cause=external_change
    cause=not_persisted cause=tainted cause=volatile_value commit:object deposed:string drifted:boolean
    evidence:array first_seen:string group:string hazards=covert_replacement hazards=ignore_changes_ineffective
    hazards=missing_cascade hazards=sensitive_trigger id:integer last_seen:string location:object module:string
    onset:array origin:string real_changes:array recurring:boolean resolved_at:string root:string silenced:boolean
    streak:integer summary:string superseded_by:integer supersedes:integer verdict=drift verdict=pending
    verdict=phantom verdict=suspected workspace:string
- at:
  - GET /api/v1/status 200 .findings[].location
  - GET /api/v1/findings 200 .findings[].location
  - GET /api/v1/findings/{finding_id} 200 .finding.location
  - GET /api/v1/findings/{finding_id} 200 .cascade[].location
  - GET /api/v1/findings/{finding_id} 200 .root.location
  - GET /api/v1/findings/{finding_id} 200 .superseded.finding.location
  - GET /api/v1/findings/{finding_id} 200 .superseded.cascade[].location
  - GET /api/v1/findings/{finding_id} 200 .superseded.root.location
  - GET /api/v1/explain 200 .finding.location
  - GET /api/v1/explain 200 .cascade[].location
  - GET /api/v1/explain 200 .root.location
  - GET /api/v1/explain 200 .superseded.finding.location
  - GET /api/v1/explain 200 .superseded.cascade[].location
  - GET /api/v1/explain 200 .superseded.root.location
  - POST /api/v1/reset 200 .reset[].location
  - POST /api/v1/reset 200 .unchanged[].location
  - POST /api/v1/ingest 200 .findings[].location
  has: file:string line:integer path:string url:string
- at:
  - GET /api/v1/status 200 .findings[].real_changes[]
  - GET /api/v1/findings 200 .findings[].real_changes[]
  - GET /api/v1/findings/{finding_id} 200 .finding.real_changes[]
  - GET /api/v1/findings/{finding_id} 200 .values[]
  - GET /api/v1/findings/{finding_id} 200 .cascade[].real_changes[]
  - GET /api/v1/findings/{finding_id} 200 .root.real_changes[]
  - GET /api/v1/findings/{finding_id} 200 .superseded.finding.real_changes[]
  - GET /api/v1/findings/{finding_id} 200 .superseded.values[]
  - GET /api/v1/findings/{finding_id} 200 .superseded.cascade[].real_changes[]
  - GET /api/v1/findings/{finding_id} 200 .superseded.root.real_changes[]
  - GET /api/v1/explain 200 .finding.real_changes[]
  - GET /api/v1/explain 200 .values[]
  - GET /api/v1/explain 200 .cascade[].real_changes[]
  - GET /api/v1/explain 200 .root.real_changes[]
  - GET /api/v1/explain 200 .superseded.finding.real_changes[]
  - GET /api/v1/explain 200 .superseded.values[]
  - GET /api/v1/explain 200 .superseded.cascade[].real_changes[]
  - GET /api/v1/explain 200 .superseded.root.real_changes[]
  - POST /api/v1/reset 200 .reset[].real_changes[]
  - POST /api/v1/reset 200 .unchanged[].real_changes[]
  - POST /api/v1/ingest 200 .findings[].real_changes[]
  has: cause=cascade cause=config_change cause=contested cause=decaying_value cause=deferred_read cause=equivalent_value
    cause=external_change cause=not_persisted cause=tainted cause=volatile_value difference:string drifted:boolean
    path:array verdict=drift verdict=pending verdict=phantom verdict=suspected
- at:
  - GET /api/v1/status 200 .findings[].commit
  - GET /api/v1/findings 200 .findings[].commit
  - GET /api/v1/findings/{finding_id} 200 .finding.commit
  - GET /api/v1/findings/{finding_id} 200 .cascade[].commit
  - GET /api/v1/findings/{finding_id} 200 .root.commit
  - GET /api/v1/findings/{finding_id} 200 .superseded.finding.commit
  - GET /api/v1/findings/{finding_id} 200 .superseded.cascade[].commit
  - GET /api/v1/findings/{finding_id} 200 .superseded.root.commit
  - GET /api/v1/explain 200 .finding.commit
  - GET /api/v1/explain 200 .cascade[].commit
  - GET /api/v1/explain 200 .root.commit
  - GET /api/v1/explain 200 .superseded.finding.commit
  - GET /api/v1/explain 200 .superseded.cascade[].commit
  - GET /api/v1/explain 200 .superseded.root.commit
  - POST /api/v1/reset 200 .reset[].commit
  - POST /api/v1/reset 200 .unchanged[].commit
  - POST /api/v1/ingest 200 .findings[].commit
  has: at:string author:string id:string subject:string url:string
- at:
  - GET /api/v1/status 200 .groups[]
  - GET /api/v1/findings 200 .groups[]
  - GET /api/v1/findings/{finding_id} 200 .group
  - GET /api/v1/explain 200 .group
  - POST /api/v1/ingest 200 .groups[]
  has: findings:array id:string modules:array origin:string workspaces:array
- at:
  - GET /api/v1/workspaces 200
  has: schema:integer workspaces:array
- at:
  - GET /api/v1/findings 200
  has: findings:array groups:array schema:integer
- at:
  - GET /api/v1/findings/{finding_id}
  has: 200:application/json finding_id:integer
- at:
  - GET /api/v1/findings/{finding_id} 200
  - GET /api/v1/explain 200
  has: advice:array applies_survived:integer cascade:array commit:string finding:object group:object headline:string
    known_issue:object plans:integer proven_in:array root:object run_url:string schema:integer subject:string
    superseded:object trail:array values:array
- at:
  - GET /api/v1/findings/{finding_id} 200 .trail[]
  - GET /api/v1/findings/{finding_id} 200 .superseded.trail[]
  - GET /api/v1/explain 200 .trail[]
  - GET /api/v1/explain 200 .superseded.trail[]
  has: code:string file:string line:integer note:string path:string url:string
- at:
  - GET /api/v1/findings/{finding_id} 200 .known_issue
  - GET /api/v1/findings/{finding_id} 200 .superseded.known_issue
  - GET /api/v1/explain 200 .known_issue
  - GET /api/v1/explain 200 .superseded.known_issue
  has: cure:string url:string
- at:
  - GET /api/v1/findings/{finding_id} 200 .superseded
  - GET /api/v1/explain 200 .superseded
  has: advice:array applies_survived:integer cascade:array commit:string finding:object headline:string
    known_issue:object plans:integer root:object run_url:string subject:string trail:array values:array
- at:
  - GET /api/v1/explain
  - POST /api/v1/reset
  has: 200:application/json Tfwatch-Resource:string resource:string workspace:string
- at:
  - GET /api/v1/report
  has: 200:application/json label:array since:string
- at:
  - GET /api/v1/report 200
  has: report:object schema:integer
- at:
  - GET /api/v1/report 200 .report
  has: deletes:object failures:object groups:object labels:object match:object recorded_since:string silences:object
    silences_until:string since:string totals:object trend:array unapplied:object until:string
- at:
  - GET /api/v1/report 200 .report.totals
  has: deletes:object failing:object findings:object groups:object silenced:integer unapplied:object unplanned:integer
    workspaces:integer
- at:
  - GET /api/v1/report 200 .report.totals.deletes
  - GET /api/v1/report 200 .report.totals.failing
  - GET /api/v1/report 200 .report.totals.findings.open
  - GET /api/v1/report 200 .report.totals.findings.opened
  - GET /api/v1/report 200 .report.totals.findings.resolved
  - GET /api/v1/report 200 .report.totals.findings.retired
  - GET /api/v1/report 200 .report.totals.unapplied
  - GET /api/v1/report 200 .report.totals.groups
  - GET /api/v1/report 200 .report.labels.items[].open
  - GET /api/v1/report 200 .report.labels.items[].opened
  - GET /api/v1/report 200 .report.labels.items[].resolved
  - GET /api/v1/report 200 .report.labels.items[].retired
  - GET /api/v1/report 200 .report.groups.items[].workspaces
  has: before:integer now:integer
- at:
  - GET /api/v1/report 200 .report.totals.findings
  has: open:object opened:object resolved:object retired:object
- at:
  - GET /api/v1/report 200 .report.deletes
  - GET /api/v1/report 200 .report.deletes.items[].addresses
  - GET /api/v1/report 200 .report.failures
  - GET /api/v1/report 200 .report.failures.items[].workspaces
  - GET /api/v1/report 200 .report.labels
  - GET /api/v1/report 200 .report.unapplied
  - GET /api/v1/report 200 .report.groups
  - GET /api/v1/report 200 .report.silences
  has: items:array more:integer
- at:
  - GET /api/v1/report 200 .report.deletes.items[]
  has: addresses:object silenced:boolean since:string workspace:string
- at:
  - GET /api/v1/report 200 .report.failures.items[]
  has: error:string group:string kind:string since:string workspaces:object
- at:
  - GET /api/v1/report 200 .report.labels.items[]
  has: label:string open:object opened:object resolved:object retired:object value:string
- at:
  - GET /api/v1/report 200 .report.unapplied.items[]
  has: action:string address:string alike:integer author:string cascade:integer finding:integer group:string
    real_changes=drift real_changes=pending real_changes=phantom real_changes=suspected silenced:boolean
    since:string verdict=drift verdict=pending verdict=phantom verdict=suspected workspace:string
- at:
  - GET /api/v1/report 200 .report.groups.items[]
  has: address:string id:string origin:string silenced:boolean verdict=drift verdict=pending verdict=phantom
    verdict=suspected workspaces:object
- at:
  - GET /api/v1/report 200 .report.silences.items[]
  has: author:string expires:string id:integer reason:string subject:string workspace:string
- at:
  - GET /api/v1/report 200 .report.trend[]
  has: at:string open:object
- at:
  - GET /api/v1/history
  has: 200:application/json Tfwatch-Resource:string resource:string since:string workspace:string
- at:
  - GET /api/v1/history 200
  has: schema:integer spans:array
- at:
  - GET /api/v1/history 200 .spans[]
  has: action:string address:string attributes:array commit:string current:boolean deposed:string from:string
    note:string runs:integer subject:string to:string workspace:string
- at:
  - POST /api/v1/reset 200
  has: reset:array schema:integer unchanged:array
- at:
  - POST /api/v1/retire
  - GET /api/v1/silences
  has: 200:application/json workspace:string
- at:
  - POST /api/v1/retire 200
  has: resources:integer retired:string schema:integer
- at:
  - POST /api/v1/rename
  has: 200:application/json new:string old:string
- at:
  - POST /api/v1/rename 200
  has: notes:array renamed:string runs:integer schema:integer silences:integer to:string
- at:
  - GET /api/v1/runs
  has: 200:application/json before:integer limit:integer workspace:string
- at:
  - GET /api/v1/runs 200
  has: next:integer runs:array schema:integer
- at:
  - GET /api/v1/runs 200 .runs[]
  - GET /api/v1/runs/{run_id} 200 .run
  - GET /api/v1/scan 200 .runs[]
  - POST /api/v1/ingest 200 .run
  has: advice:string after_apply:boolean at:string commit:string counts:object engine_version:string error:string
    error_kind:string id:integer partial:boolean providers:object result=changes result=clean result=failed
    seconds:number skipped:boolean subject:string url:string warnings:array workspace:string
- at:
  - GET /api/v1/runs/{run_id}
  has: 200:application/json run_id:integer
- at:
  - GET /api/v1/runs/{run_id} 200
  has: changes:array run:object schema:integer
- at:
  - GET /api/v1/runs/{run_id} 200 .changes[]
  has: action:string address:string attributes:array deposed:string finding:integer
- at:
  - GET /api/v1/silences 200
  - POST /api/v1/silences 201
  - DELETE /api/v1/silences/{silence_id} 200
  has: schema:integer silences:array warnings:array
- at:
  - GET /api/v1/silences 200 .silences[]
  - POST /api/v1/silences 201 .silences[]
  - DELETE /api/v1/silences/{silence_id} 200 .silences[]
  has: action:string address:string attributes:array author:string created:string expires:string group:string
    id:integer reason:string workspace:string
- at:
  - POST /api/v1/silences
  has: 201:application/json takes:application/json
- at:
  - POST /api/v1/silences takes
  has: attribute:string author:string group:string reason:string resource:string seconds:integer workspace:string
- at:
  - DELETE /api/v1/silences/{silence_id}
  has: 200:application/json silence_id:integer
- at:
  - POST /api/v1/scan
  has: 202:application/json Tfwatch-Clone:string Tfwatch-Public-Key:string takes:application/json
- at:
  - POST /api/v1/scan takes
  has: after_apply:boolean commit:string workspaces:array
- at:
  - POST /api/v1/scan 202
  has: error_tasks:object problems:array schema:integer since:string timeout_seconds:integer warnings:array
    workspaces:array
- at:
  - GET /api/v1/scan
  has: 200:application/json after_apply:boolean since:string workspace:array
- at:
  - GET /api/v1/scan 200
  has: idle:array runs:array schema:integer
- at:
  - POST /api/v1/ingest
  has: 200:application/json Tfwatch-Clone:string after_apply:boolean at:string commit:string label:array
    partial:boolean serial:integer takes:application/json takes:application/vnd.tfwatch.prefaced-plan
    workspace:string
- at:
  - POST /api/v1/ingest 200
  has: findings:array groups:array repeated:boolean run:object schema:integer workspaces:array
- at:
  - POST /api/v1/admin/diff
  - POST /api/v1/admin/fix
  - POST /api/v1/admin/fix-destination
  has: 202:application/json Tfwatch-Public-Key:string takes:application/json
- at:
  - POST /api/v1/admin/diff takes
  has: resource:string workspace:string
- at:
  - POST /api/v1/admin/diff 202
  - POST /api/v1/admin/fix 202
  - POST /api/v1/admin/fix-destination 202
  - GET /api/v1/admin/tasks/{task_id} 200
  - DELETE /api/v1/admin/tasks/{task_id} 200
  has: id:string result:string schema:integer state=done state=removed state=running state=waiting
- at:
  - POST /api/v1/admin/fix takes
  - POST /api/v1/admin/fix-destination takes
  has: ignore:boolean resource:string to_push:boolean workspace:string
- at:
  - GET /api/v1/admin/tasks/{task_id}
  - DELETE /api/v1/admin/tasks/{task_id}
  has: 200:application/json task_id:string
- at:
  - an error
  has: error:string
