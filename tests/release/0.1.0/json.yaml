- at:
  - check
  has: baseline counts:object directory:string findings:array passed:boolean schema:number warnings:array
- at:
  - check .counts
  - ingest .run.counts
  - runs .runs[].counts
  - runs show .run.counts
  has: replace:number
- at:
  - check .findings[]
  has: action:string address:string advice:array attributes:array cause:string deposed evidence:array
    fails:boolean hazards:array location:object new:boolean root:string summary:string trail:array verdict:string
- at:
  - check .findings[].location
  - ingest .findings[].location
  - status .findings[].location
  - explain .finding.location
  - explain .cascade[].location
  has: file:string line:number
- at:
  - check .findings[].trail[]
  - explain .trail[]
  has: code:string file:string line:number note:string
- at:
  - ingest
  has: findings:array repeated:boolean run:object schema:number workspaces:array
- at:
  - ingest .workspaces[]
  has: advice error error_kind failing_since labels:object last_run:string name:string next_run result:string
    warnings:array
- at:
  - ingest .findings[]
  - status .findings[]
  - explain .cascade[]
  has: action:string address:string attributes:array cause:string deposed evidence:array first_seen:string
    hazards:array id:number last_seen:string location:object onset:array recurring:boolean resolved_at
    root:string silenced:boolean streak:number summary:string verdict:string workspace:string
- at:
  - ingest .run
  - runs show .run
  has: advice after_apply:boolean at:string commit counts:object engine_version:string error error_kind
    id:number partial:boolean providers:object result:string seconds subject warnings:array workspace:string
- at:
  - scan
  - status
  has: findings:array schema:number workspaces:array
- at:
  - scan .workspaces[]
  - status .workspaces[]
  has: advice:string error:string error_kind:string failing_since:string labels:object last_run:string
    name:string next_run result:string warnings:array
- at:
  - silence add
  - silence list
  - silence remove
  has: schema:number silences:array
- at:
  - silence add .silences[]
  - silence list .silences[]
  - silence remove .silences[]
  has: action:string address:string attributes:array author:string created:string expires:string id:number
    reason:string workspace:string
- at:
  - explain
  has: advice:array applies_survived:number cascade:array commit finding:object headline:string plans:number
    schema:number subject trail:array values:array
- at:
  - explain .finding
  has: action:string address:string attributes:array cause:string deposed evidence:array first_seen:string
    hazards:array id:number last_seen:string location:object onset:array recurring:boolean resolved_at
    root silenced:boolean streak:number summary:string verdict:string workspace:string
- at:
  - explain .values[]
  has: cause:string difference:string path:array verdict:string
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
    error_kind:string id:number partial:boolean providers:object result:string seconds:number subject
    warnings:array workspace:string
- at:
  - runs show
  has: changes:array run:object schema:number
- at:
  - runs show .changes[]
  has: action:string address:string attributes:array deposed finding:number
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
