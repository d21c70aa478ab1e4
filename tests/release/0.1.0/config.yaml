- at:
  - tfwatch.yaml
  has: concurrency:integer database:string defaults:object discover:array external_url:string ignore:array
    max_upload notify:array recurrence:integer retention values=hidden values=unmarked workers:boolean
    workspaces:array
- at:
  - tfwatch.yaml .defaults
  has: backend_config:array backend_config:object engine:string env:object env_file:string labels:object
    schedule terraform_workspace:string timeout var_files:array vars:object
- at:
  - tfwatch.yaml .workspaces[]
  has: backend_config:array backend_config:object engine:string env:object env_file:string git:object
    labels:object name:string path:string schedule terraform_workspace:string timeout var_files:array
    vars:object
- at:
  - tfwatch.yaml .workspaces[].git
  - tfwatch.yaml .discover[].git
  has: known_hosts:string ref:string ssh_key:string token:string url:string username:string
- at:
  - tfwatch.yaml .discover[]
  has: backend_config:array backend_config:object engine:string env:object env_file:string exclude:array
    git:object include:array labels:object path:string prefix:string schedule terraform_workspace:string
    timeout var_files:array vars:object
- at:
  - tfwatch.yaml .notify[](alertmanager)
  - tfwatch.yaml .notify[](apprise)
  has: failures:boolean match:object name:string type:string urls:array verdicts=drift verdicts=hazard
    verdicts=pending verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .notify[](slack)
  has: failures:boolean match:object name:string type:string url:string verdicts=drift verdicts=hazard
    verdicts=pending verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .notify[](webhook)
  has: failures:boolean match:object name:string secret:string type:string url:string verdicts=drift verdicts=hazard
    verdicts=pending verdicts=phantom verdicts=recurring verdicts=suspected
- at:
  - tfwatch.yaml .ignore[]
  has: address:string attribute:string reason:string workspace:string
