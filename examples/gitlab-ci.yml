# Gates every workspace that a merge request affects. For the comment, set GITLAB_TOKEN as a masked variable.
gate:
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]
  variables: {GIT_DEPTH: 0}
  script:
    - tfwatch check --changed --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --comment
