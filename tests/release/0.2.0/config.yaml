- at:
  - tfwatch.yaml
  has: auth:object concurrency:integer database:string defaults:object discover:array external_url:string
    forges:array hcp:array ignore:array max_upload notify:array recurrence:integer retention values=hidden
    values=unmarked workers:boolean workspaces:array
- at:
  - tfwatch.yaml .defaults
  has: backend_config:array backend_config:object engine:string env:object env_file:string labels:object
    replan:boolean schedule terraform_workspace:string timeout values=hidden values=unmarked var_files:array
    vars:object
- at:
  - tfwatch.yaml .workspaces[]
  has: backend_config:array backend_config:object engine:string env:object env_file:string git:object
    labels:object name:string path:string replan:boolean schedule terraform_workspace:string timeout values=hidden
    values=unmarked var_files:array vars:object
- at:
  - tfwatch.yaml .workspaces[].git
  - tfwatch.yaml .discover[].git
  has: known_hosts:string ref:string ssh_key:string token:string url:string username:string
- at:
  - tfwatch.yaml .discover[]
  has: backend_config:array backend_config:object engine:string env:object env_file:string environments:string
    exclude:array git:object include:array labels:object owners:boolean path:string prefix:string replan:boolean
    schedule terraform_workspace:string terraform_workspaces:boolean timeout values=hidden values=unmarked
    var_files:array vars:object
- at:
  - tfwatch.yaml .hcp[]
  has: exclude:array hostname:string include:array labels:object organization:string prefix:string projects:array
    schedule tags:array timeout token:string values=hidden values=unmarked
- at:
  - tfwatch.yaml .forges[]
  has: token:string type=gitea type=github type=gitlab url:string
- at:
  - tfwatch.yaml .notify[](alertmanager)
  has: actions=create actions=delete actions=forget actions=replace actions=update failures:boolean match:object
    name:string older_than type:string urls:array verdicts=drift verdicts=hazard verdicts=pending verdicts=phantom
    verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .notify[](slack)
  has: actions=create actions=delete actions=forget actions=replace actions=update digest failures:boolean
    group_interval match:object name:string older_than type:string url:string verdicts=drift verdicts=hazard
    verdicts=pending verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .notify[](webhook)
  has: actions=create actions=delete actions=forget actions=replace actions=update digest failures:boolean
    match:object name:string older_than secret:string type:string url:string verdicts=drift verdicts=hazard
    verdicts=pending verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .notify[](apprise)
  has: actions=create actions=delete actions=forget actions=replace actions=update digest failures:boolean
    group_interval match:object name:string older_than type:string urls:array verdicts=drift verdicts=hazard
    verdicts=pending verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .notify[](issues)
  has: actions=create actions=delete actions=forget actions=replace actions=update failures:boolean labels:array
    match:object name:string older_than repository:string type:string verdicts=drift verdicts=hazard verdicts=pending
    verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .ignore[]
  has: address:string attribute:string reason:string workspace:string
- at:
  - tfwatch.yaml .auth
  has: oidc:object
- at:
  - tfwatch.yaml .auth.oidc
  has: client_id:string client_secret:string groups_claim:string issuer:string readers:array scopes:array
    session writers:array
