# The parameters that tfwatch uses, written out in the layout of github.yaml. Listing and creating follow
# doc/api/openapi/openapi_v3.yaml in GitLab's repository (commit 3cdb310d), and editing lib/api/issues.rb.
# Merge requests and notes follow lib/api/helpers/merge_requests_helpers.rb and lib/api/notes.rb (00726ccc).
operations:
  GET /user:
    answers:
      200: {$ref: '#/components/schemas/user'}
  GET /projects/{id}/issues:
    query:
      state: {type: string, enum: [opened, closed, all]}
      author_username: {type: string}
      updated_after: {type: string, format: date-time}
      page: {type: integer}
      per_page: {type: integer}
    answers:
      200: {type: array, items: {$ref: '#/components/schemas/issue'}}
  POST /projects/{id}/issues:
    body:
      type: object
      required: [title]
      properties:
        title: {type: string}
        description: {type: string}
        labels: {type: array, items: {type: string}}
    answers:
      201: {$ref: '#/components/schemas/issue'}
      400: {}
  GET /projects/{id}/issues/{issue_iid}:
    answers:
      200: {$ref: '#/components/schemas/issue'}
      404: {}
  PUT /projects/{id}/issues/{issue_iid}:
    body:
      type: object
      properties:
        title: {type: string}
        description: {type: string}
        state_event: {type: string, enum: [reopen, close]}
    answers:
      200: {$ref: '#/components/schemas/issue'}
      400: {}
      404: {}
  GET /projects/{id}/merge_requests:
    query:
      source_branch: {type: string}
      author_username: {type: string}
      page: {type: integer}
      per_page: {type: integer}
    answers:
      200: {type: array, items: {$ref: '#/components/schemas/merge-request'}}
  POST /projects/{id}/merge_requests:
    body:
      type: object
      required: [title, source_branch, target_branch]
      properties:
        title: {type: string}
        description: {type: string}
        source_branch: {type: string}
        target_branch: {type: string}
    answers:
      201: {$ref: '#/components/schemas/merge-request'}
      400: {}
      409: {}
  PUT /projects/{id}/merge_requests/{merge_request_iid}:
    body:
      type: object
      properties:
        title: {type: string}
        description: {type: string}
    answers:
      200: {$ref: '#/components/schemas/merge-request'}
      400: {}
  GET /projects/{id}/merge_requests/{noteable_id}/notes:
    query:
      sort: {type: string, enum: [asc, desc]}
      page: {type: integer}
      per_page: {type: integer}
    answers:
      200: {type: array, items: {$ref: '#/components/schemas/note'}}
      404: {}
  POST /projects/{id}/merge_requests/{noteable_id}/notes:
    body: {type: object, required: [body], properties: {body: {type: string}}}
    answers:
      201: {$ref: '#/components/schemas/note'}
      400: {}
      404: {}
  PUT /projects/{id}/merge_requests/{noteable_id}/notes/{note_id}:
    body: {type: object, properties: {body: {type: string}}}
    answers:
      200: {$ref: '#/components/schemas/note'}
      400: {}
components:
  schemas:
    user:
      type: object
      required: [id, username]
      properties:
        id: {type: integer}
        username: {type: string}
    issue:
      type: object
      required: [id, iid, project_id, title, description, state, author, labels]
      properties:
        id: {type: integer}
        iid: {type: integer}
        project_id: {type: integer}
        title: {type: string}
        description: {type: string, nullable: true}
        state: {type: string, enum: [opened, closed]}
        author: {$ref: '#/components/schemas/user'}
        labels: {type: array, items: {type: string}}
    merge-request:
      type: object
      required: [iid, title, description, state, author, source_branch, target_branch, source_project_id,
        target_project_id, web_url]
      properties:
        iid: {type: integer}
        title: {type: string}
        description: {type: string, nullable: true}
        state: {type: string, enum: [opened, closed, locked, merged]}
        author: {$ref: '#/components/schemas/user'}
        source_branch: {type: string}
        target_branch: {type: string}
        source_project_id: {type: integer}
        target_project_id: {type: integer}
        web_url: {type: string}
    note:
      type: object
      required: [id, body, author, system]
      properties:
        id: {type: integer}
        body: {type: string}
        author: {$ref: '#/components/schemas/user'}
        system: {type: boolean}
