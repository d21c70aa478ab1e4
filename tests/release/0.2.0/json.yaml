- at:
  - check
  has: baseline counts:object directory:string findings:array partial:boolean passed:boolean schema:number
    skipped:boolean warnings:array
- at:
  - check .counts
  - ingest .run.counts
  - runs .runs[].counts
  - runs show .run.counts
  has: replace:number
- at:
  - check .findings[]
  has: action:string address:string advice:array annotated_at:object attributes:array began_with_commit:boolean
    cause:string commit deposed drifted:boolean evidence:array fails:boolean group:string hazards:array
    location:object new:boolean real_changes:array root:string summary:string trail:array untraced:boolean
    verdict:string workspace:string
- at:
  - check .findings[].location
  - check .findings[].annotated_at
  - ingest .findings[].location
  - status .findings[].location
  - explain .finding.location
  - explain .cascade[].location
  - reset .unchanged[].location
  has: file:string line:number path:string url
- at:
  - check .findings[].trail[]
  - explain .trail[]
  has: code:string file:string line:number note:string path:string url
- at:
  - check .findings[].real_changes[]
  - ingest .findings[].real_changes[]
  - status .findings[].real_changes[]
  - explain .values[]
  has: cause:string difference:string drifted:boolean path:array verdict:string
- at:
  - ingest
  has: findings:array groups:array repeated:boolean run:object schema:number workspaces:array
- at:
  - ingest .workspaces[]
  has: advice error error_kind failing_since group labels:object last_run:string name:string next_run
    origin:string result:string retired:boolean skipped:boolean warnings:array
- at:
  - ingest .findings[]
  - status .findings[]
  - explain .cascade[]
  has: action:string address:string attributes:array began_with_commit:boolean cause:string commit deposed
    drifted:boolean evidence:array first_seen:string group:string hazards:array id:number last_seen:string
    location:object module onset:array origin:string real_changes:array recurring:boolean resolved_at
    root:string silenced:boolean streak:number summary:string superseded_by supersedes verdict:string
    workspace:string
- at:
  - ingest .groups[]
  - status .groups[]
  - explain .group
  has: findings:array id:string modules:array origin:string workspaces:array
- at:
  - ingest .run
  - runs show .run
  has: advice after_apply:boolean at:string commit counts:object engine_version:string error error_kind
    id:number partial:boolean providers:object result:string seconds skipped:boolean subject url warnings:array
    workspace:string
- at:
  - scan
  - status
  has: findings:array groups:array schema:number workspaces:array
- at:
  - scan .workspaces[]
  - status .workspaces[]
  has: advice:string error:string error_kind:string failing_since:string group:string labels:object last_run:string
    name:string next_run origin:string result:string retired:boolean skipped:boolean warnings:array
- at:
  - silence add
  - silence list
  - silence remove
  has: schema:number silences:array warnings:array
- at:
  - silence add .silences[]
  - silence list .silences[]
  - silence remove .silences[]
  has: action:string address:string attributes:array author:string created:string expires:string group
    id:number reason:string workspace:string
- at:
  - explain
  has: advice:array applies_survived:number cascade:array commit finding:object group:object headline:string
    known_issue plans:number proven_in:array root run_url schema:number subject superseded trail:array
    values:array
- at:
  - explain .finding
  - reset .unchanged[]
  has: action:string address:string attributes:array began_with_commit:boolean cause:string commit deposed
    drifted:boolean evidence:array first_seen:string group:string hazards:array id:number last_seen:string
    location:object module onset:array origin:string real_changes:array recurring:boolean resolved_at
    root silenced:boolean streak:number summary:string superseded_by supersedes verdict:string workspace:string
- at:
  - history
  has: schema:number spans:array
- at:
  - history .spans[]
  has: action:string address:string attributes:array commit current:boolean deposed from:string note:string
    runs:number subject to:string workspace:string
- at:
  - runs
  has: next runs:array schema:number
- at:
  - runs .runs[]
  has: advice:string after_apply:boolean at:string commit counts:object engine_version:string error:string
    error_kind:string id:number partial:boolean providers:object result:string seconds:number skipped:boolean
    subject url warnings:array workspace:string
- at:
  - runs show
  has: changes:array run:object schema:number
- at:
  - runs show .changes[]
  has: action:string address:string attributes:array deposed finding:number
- at:
  - report
  has: report:object schema:number
- at:
  - report .report
  has: deletes:object failures:object groups:object labels:object match:object recorded_since:string silences:object
    silences_until:string since:string totals:object trend:array unapplied:object until:string
- at:
  - report .report.totals
  has: deletes:object failing:object findings:object groups:object silenced:number unapplied:object unplanned:number
    workspaces:number
- at:
  - report .report.totals.deletes
  - report .report.totals.failing
  - report .report.totals.findings.open
  - report .report.totals.findings.opened
  - report .report.totals.findings.resolved
  - report .report.totals.findings.retired
  - report .report.totals.unapplied
  - report .report.totals.groups
  has: before now:number
- at:
  - report .report.totals.findings
  has: open:object opened:object resolved:object retired:object
- at:
  - report .report.deletes
  - report .report.failures
  - report .report.failures.items[].workspaces
  - report .report.labels
  - report .report.unapplied
  - report .report.groups
  - report .report.silences
  has: items:array more:number
- at:
  - report .report.failures.items[]
  has: error:string group:string kind:string since:string workspaces:object
- at:
  - report .report.unapplied.items[]
  has: action:string address:string alike:number author cascade:number finding:number group:string real_changes:array
    silenced:boolean since:string verdict:string workspace:string
- at:
  - report .report.trend[]
  has: at:string open:object
- at:
  - report .report.trend[].open
  has: pending:number phantom:number
- at:
  - reset
  has: reset:array schema:number unchanged:array
- at:
  - rename
  has: notes:array renamed:string runs:number schema:number silences:number to:string
- at:
  - doctor
  has: checks:array ok:boolean schema:number
- at:
  - doctor .checks[]
  has: detail:string name:string remedy:string status:string
- at:
  - db backup
  has: file:string schema:number
- at:
  - db prune
  has: findings:number runs:number schema:number
- at:
  - db rekey
  has: key_id:string schema:number
