# The parameters that tfwatch uses, written out in the layout of github.yaml. Listing and creating follow
# doc/api/openapi/openapi_v3.yaml in GitLab's repository (commit 3cdb310d), and editing lib/api/issues.rb.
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
