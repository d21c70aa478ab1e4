# Names, types and enumerations of the part of HCP Terraform's API that tfwatch reads.
#
# They are facts from HashiCorp's OpenAPI description (hashicorp/go-tfe, v2/openapi/spec.json) and from the
# client that is generated from it. Those marked "pytfe" are from HashiCorp's Python client, version 1.5.0,
# and those marked "manual" from developer.hashicorp.com/terraform/cloud-docs/api-docs.
operations:
  /organizations/{}/workspaces:
    query: ["page[number]", "page[size]", "search[tags]", "filter[project][id]",
            "filter[tagged][N][key]", "filter[tagged][N][value]"]
    type: workspaces
  /organizations/{}/projects: # pytfe
    query: ["page[number]", "page[size]", "filter[names]"]
    type: projects
  /workspaces/{}:
    include: [current_run] # pytfe
    type: workspaces
  /workspaces/{}/runs:
    query: ["page[number]", "page[size]", "filter[operation]", "filter[status]"]
    include: [plan, apply, created_by, configuration_version, configuration_version.ingress_attributes]
    type: runs
  /workspaces/{}/current-assessment-result: {type: assessment-results}
  /workspaces/{}/current-state-version: {type: state-versions}
  /state-versions: # pytfe
    query: ["page[number]", "page[size]", "filter[organization][name]", "filter[workspace][name]"]
    type: state-versions
  /workspaces/{}/all-vars: {type: vars}
  /runs/{}/plan/json-output: {redirect: 307} # manual
  /assessment-results/{}/json-output: {redirect: 307} # pytfe follows it; the manual names no status.
  /configuration-versions/{}/download: {redirect: 302} # manual; the description says 200.

types:
  workspaces:
    attributes:
      name: {type: string}
      execution-mode: {type: string, enum: [remote, local, agent]}
      working-directory: {type: string, nullable: true}
      tag-names: &strings {type: array, items: {type: string}}
    relationships:
      current-run: runs
      latest-run: runs
      project: projects
      current-state-version: state-versions
      current-assessment-result: assessment-results
  projects: # pytfe
    attributes: {name: {type: string}}
  runs:
    attributes:
      created-at: &time {type: string, format: date-time}
      source: {type: string}
      is-destroy: &flag {type: boolean}
      plan-only: *flag
      refresh: *flag
      refresh-only: *flag
      save-plan: *flag
      target-addrs: &addresses {<<: *strings, nullable: true}
      replace-addrs: *addresses
      invoke-action-addrs: *addresses
      status:
        type: string
        enum: [pending, fetching, fetching_completed, pre_plan_running, pre_plan_completed,
               pre_plan_awaiting_decision, queuing, plan_queued, planning, planned, tf_policy_checked,
               tf_policy_override, post_plan_running, post_plan_completed, cost_estimating, cost_estimated,
               policy_checking, policy_override, policy_soft_failed, policy_checked, confirmed,
               pre_apply_running, pre_apply_completed, queuing_apply, apply_queued, applying,
               post_apply_running, post_apply_completed, applied, discarded, errored, canceled,
               planned_and_finished, planned_and_saved, assessing, assessed]
      status-timestamps:
        type: object
        additionalProperties: false
        properties: {plan-queued-at: *time, planning-at: *time, planned-at: *time, applying-at: *time,
                     applied-at: *time, discarded-at: *time, errored-at: *time, canceled-at: *time}
    relationships: {plan: plans, configuration-version: configuration-versions, workspace: workspaces}
  plans: # pytfe
    attributes:
      status: {type: string, enum: [canceled, created, errored, finished, mfa_waiting, pending, queued,
                                    running, unreachable]}
      log-read-url: {type: string}
  configuration-versions:
    attributes:
      speculative: *flag
      provisional: *flag
      status: {type: string, enum: [pending, fetching, uploaded, archived, errored]}
    relationships: {ingress-attributes: ingress-attributes}
  ingress-attributes: # pytfe
    attributes:
      branch: {type: string}
      commit-sha: {type: string}
      commit-message: {type: string}
      clone-url: {type: string}
      is-pull-request: *flag
  assessment-results:
    attributes: {created-at: *time, succeeded: *flag, error-message: {type: string, nullable: true}}
  state-versions: # pytfe
    attributes: {created-at: *time, serial: {type: integer}, hosted-state-download-url: {type: string}}
  vars: # pytfe
    attributes: {key: {type: string}, category: {type: string, enum: [terraform, env]}}
