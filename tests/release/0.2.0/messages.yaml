- at:
  - webhook headers
  has: Content-Type X-Tfwatch-Event X-Tfwatch-Id X-Tfwatch-Signature
- at:
  - webhook new
  has: at:string event:string failure findings:array id:string labels:object report resources schema:number
    url:string workspace:string
- at:
  - webhook new .findings[]
  has: action:string address:string attributes:array began_with_commit:boolean came_back:boolean cascade:array
    cause:string command:string commit deposed drifted:boolean first_seen:string group:string hazards:array
    id:number location:object module_source module_version real_changes:array reset:boolean superseded_by
    supersedes url:string verdict:string why:string
- at:
  - webhook new .findings[].location
  has: file:string line:number path:string url
- at:
  - webhook failing
  has: at:string event:string failure:object findings:array id:string labels:object report resources schema:number
    url:string workspace:string
- at:
  - webhook failing .failure
  has: advice:string command:string error:string group:string kind:string since:string
- at:
  - webhook test
  has: at:string event:string failure findings:array id:string labels:object report resources schema:number
    url workspace
- at:
  - alertmanager TfwatchFinding
  - alertmanager TfwatchPlanFailing
  has: annotations:object endsAt:string generatorURL:string labels:object startsAt:string
- at:
  - alertmanager TfwatchFinding .labels
  has: address:string alertname:string group:string severity:string workspace:string
- at:
  - alertmanager TfwatchFinding .annotations
  has: action:string cause:string command:string description:string group:string hazards:string summary:string
    verdict:string
- at:
  - alertmanager TfwatchPlanFailing .labels
  has: alertname:string severity:string workspace:string
- at:
  - alertmanager TfwatchPlanFailing .annotations
  has: command:string description:string group:string summary:string
- at:
  - alertmanager TfwatchTest
  has: annotations:object endsAt:string labels:object startsAt:string
- at:
  - alertmanager TfwatchTest .labels
  has: alertname:string severity:string
- at:
  - alertmanager TfwatchTest .annotations
  has: summary:string
