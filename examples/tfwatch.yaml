# A config for one daemon that watches a repository. docs/configuration.md lists every key.
concurrency: 4
external_url: https://tfwatch.example.com

defaults:
  schedule: 1h
  timeout: 30m
  labels: {team: platform}

workspaces:
  - name: billing-prod
    git: &infra {url: "https://example.com/infra.git", ref: main, token: "${GIT_TOKEN}"}
    path: stacks/billing
    terraform_workspace: prod
    var_files: [prod.tfvars]
    schedule: "0 6 * * 1-5"
    labels: {team: payments}

discover:
  - git: *infra
    path: stacks
    exclude: ["billing", "**/examples/**"]

notify:
  - {type: slack, name: payments, url: "${SLACK_WEBHOOK}", match: {team: payments}}
  - {type: alertmanager, urls: ["http://alertmanager:9093"]}

ignore:
  - {address: "*.null_resource.always_*", reason: Meant to run at every apply}
