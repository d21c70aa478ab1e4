- at:
  - GET /
  - GET /workspaces/prod
  - GET /findings/1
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
  has: 200:application/json workspace:array
- at:
  - GET /api/v1/status 200
  has: findings:array schema:integer workspaces:array
- at:
  - GET /api/v1/status 200 .workspaces[]
  - GET /api/v1/workspaces 200 .workspaces[]
  - POST /api/v1/ingest 200 .workspaces[]
  has: advice:string error:string error_kind:string failing_since:string labels:object last_run:string
    name:string next_run:string result=changes result=clean result=failed warnings:array
- at:
  - GET /api/v1/status 200 .findings[]
  - GET /api/v1/findings 200 .findings[]
  - GET /api/v1/findings/{finding_id} 200 .finding
  - GET /api/v1/findings/{finding_id} 200 .cascade[]
  - GET /api/v1/explain 200 .finding
  - GET /api/v1/explain 200 .cascade[]
  - POST /api/v1/ingest 200 .findings[]
  has: action:string address:string attributes:array cause=cascade cause=config_change cause=contested
    cause=decaying_value cause=deferred_read cause=equivalent_value cause=external_change cause=not_persisted
    cause=tainted cause=volatile_value deposed:string evidence:array first_seen:string hazards=covert_replacement
    hazards=ignore_changes_ineffective hazards=missing_cascade hazards=sensitive_trigger id:integer last_seen:string
    location:object onset:array recurring:boolean resolved_at:string root:string silenced:boolean streak:integer
    summary:string verdict=drift verdict=pending verdict=phantom verdict=suspected workspace:string
- at:
  - GET /api/v1/status 200 .findings[].location
  - GET /api/v1/findings 200 .findings[].location
  - GET /api/v1/findings/{finding_id} 200 .finding.location
  - GET /api/v1/findings/{finding_id} 200 .cascade[].location
  - GET /api/v1/explain 200 .finding.location
  - GET /api/v1/explain 200 .cascade[].location
  - POST /api/v1/ingest 200 .findings[].location
  has: file:string line:integer
- at:
  - GET /api/v1/workspaces 200
  has: schema:integer workspaces:array
- at:
  - GET /api/v1/findings 200
  has: findings:array schema:integer
- at:
  - GET /api/v1/findings/{finding_id}
  has: 200:application/json finding_id:integer
- at:
  - GET /api/v1/findings/{finding_id} 200
  - GET /api/v1/explain 200
  has: advice:array applies_survived:integer cascade:array commit:string finding:object headline:string
    plans:integer schema:integer subject:string trail:array values:array
- at:
  - GET /api/v1/findings/{finding_id} 200 .values[]
  - GET /api/v1/explain 200 .values[]
  has: cause=cascade cause=config_change cause=contested cause=decaying_value cause=deferred_read cause=equivalent_value
    cause=external_change cause=not_persisted cause=tainted cause=volatile_value difference:string path:array
    verdict=drift verdict=pending verdict=phantom verdict=suspected
- at:
  - GET /api/v1/findings/{finding_id} 200 .trail[]
  - GET /api/v1/explain 200 .trail[]
  has: code:string file:string line:integer note:string
- at:
  - GET /api/v1/explain
  has: 200:application/json resource:string workspace:string
- at:
  - GET /api/v1/history
  has: 200:application/json resource:string since:string workspace:string
- at:
  - GET /api/v1/history 200
  has: schema:integer spans:array
- at:
  - GET /api/v1/history 200 .spans[]
  has: action:string address:string attributes:array commit:string current:boolean deposed:string from:string
    note:string runs:integer subject:string to:string workspace:string
- at:
  - POST /api/v1/retire
  - GET /api/v1/silences
  has: 200:application/json workspace:string
- at:
  - POST /api/v1/retire 200
  has: retired:string schema:integer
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
    seconds:number subject:string warnings:array workspace:string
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
  has: schema:integer silences:array
- at:
  - GET /api/v1/silences 200 .silences[]
  - POST /api/v1/silences 201 .silences[]
  - DELETE /api/v1/silences/{silence_id} 200 .silences[]
  has: action:string address:string attributes:array author:string created:string expires:string id:integer
    reason:string workspace:string
- at:
  - POST /api/v1/silences
  has: 201:application/json takes:application/json
- at:
  - POST /api/v1/silences takes
  has: attribute:string author:string reason:string resource:string seconds:integer workspace:string
- at:
  - DELETE /api/v1/silences/{silence_id}
  has: 200:application/json silence_id:integer
- at:
  - POST /api/v1/scan
  has: 202:application/json takes:application/json
- at:
  - POST /api/v1/scan takes
  has: after_apply:boolean workspaces:array
- at:
  - POST /api/v1/scan 202
  has: problems:array schema:integer since:string timeout_seconds:integer warnings:array workspaces:array
- at:
  - GET /api/v1/scan
  has: 200:application/json after_apply:boolean since:string workspace:array
- at:
  - GET /api/v1/scan 200
  has: runs:array schema:integer
- at:
  - POST /api/v1/ingest
  has: 200:application/json after_apply:boolean at:string label:array partial:boolean serial:integer takes:application/json
    takes:application/vnd.tfwatch.prefaced-plan workspace:string
- at:
  - POST /api/v1/ingest 200
  has: findings:array repeated:boolean run:object schema:integer workspaces:array
- at:
  - an error
  has: error:string
