# Made by excerpt.py from @octokit/openapi 24.0.0.
# MIT License Copyright (c) 2020 Octokit contributors
# Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
# documentation files (the "Software"), to deal in the Software without restriction, including without
# limitation the rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of
# the Software, and to permit persons to whom the Software is furnished to do so, subject to the following
# conditions:
# The above copyright notice and this permission notice (including the next paragraph) shall be included in
# all copies or substantial portions of the Software.
# THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT
# LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO
# EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN
# AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE
# OR OTHER DEALINGS IN THE SOFTWARE.
operations:
  GET /user:
    query: {}
    body: {}
    answers:
      200:
        oneOf:
        - {$ref: '#/components/schemas/private-user'}
        - {$ref: '#/components/schemas/public-user'}
      304: {}
      401: {$ref: '#/components/schemas/basic-error'}
      403: &id001 {$ref: '#/components/schemas/basic-error'}
  GET /repos/{owner}/{repo}/issues:
    query:
      milestone: {type: string}
      state:
        type: string
        enum: [open, closed, all]
      assignee: {type: string}
      type: {type: string}
      creator: {type: string}
      mentioned: {type: string}
      issue_field_values: {type: string}
      labels: {type: string}
      sort:
        type: string
        enum: [created, updated, comments]
      direction:
        type: string
        enum: [asc, desc]
      since: {type: string, format: date-time}
      per_page: {type: integer}
      page: {type: integer}
    body: {}
    answers:
      200:
        type: array
        items: {$ref: '#/components/schemas/issue'}
      301: &id004 {$ref: '#/components/schemas/basic-error'}
      404: &id002 {$ref: '#/components/schemas/basic-error'}
      422: &id003 {$ref: '#/components/schemas/validation-error'}
  POST /repos/{owner}/{repo}/issues:
    query: {}
    body:
      type: object
      properties:
        title:
          oneOf:
          - {type: string}
          - {type: integer}
        body: {type: string}
        labels:
          type: array
          items:
            oneOf:
            - {type: string}
            - type: object
              properties:
                name: {type: string}
      required: [title]
    answers:
      201: {$ref: '#/components/schemas/issue'}
      400: {$ref: '#/components/schemas/basic-error'}
      403: *id001
      404: *id002
      410: &id005 {$ref: '#/components/schemas/basic-error'}
      422: *id003
      503:
        type: object
        properties:
          message: {type: string}
  GET /repos/{owner}/{repo}/issues/{issue_number}:
    query: {}
    body: {}
    answers:
      200: {$ref: '#/components/schemas/issue'}
      301: *id004
      304: {}
      404: *id002
      410: *id005
  PATCH /repos/{owner}/{repo}/issues/{issue_number}:
    query: {}
    body:
      type: object
      properties:
        title:
          oneOf:
          - {type: string}
          - {type: integer}
          nullable: true
        body: {type: string, nullable: true}
        state:
          type: string
          enum: [open, closed]
        labels:
          type: array
          items:
            oneOf:
            - {type: string}
            - type: object
              properties:
                name: {type: string}
    answers:
      200:
        allOf:
        - {$ref: '#/components/schemas/issue'}
        - type: object
          properties: {}
      301: *id004
      403: *id001
      404: *id002
      410: *id005
      422: *id003
      503:
        type: object
        properties:
          message: {type: string}
components:
  schemas:
    private-user:
      type: object
      properties:
        login: {type: string}
        id: {type: integer, format: int64}
        node_id: {type: string}
        avatar_url: {type: string, format: uri}
        gravatar_id: {type: string, nullable: true}
        url: {type: string, format: uri}
        html_url: {type: string, format: uri}
        followers_url: {type: string, format: uri}
        following_url: {type: string}
        gists_url: {type: string}
        starred_url: {type: string}
        subscriptions_url: {type: string, format: uri}
        organizations_url: {type: string, format: uri}
        repos_url: {type: string, format: uri}
        events_url: {type: string}
        received_events_url: {type: string, format: uri}
        type: {type: string}
        site_admin: {type: boolean}
        name: {type: string, nullable: true}
        company: {type: string, nullable: true}
        blog: {type: string, nullable: true}
        location: {type: string, nullable: true}
        email: {type: string, format: email, nullable: true}
        hireable: {type: boolean, nullable: true}
        bio: {type: string, nullable: true}
        public_repos: {type: integer}
        public_gists: {type: integer}
        followers: {type: integer}
        following: {type: integer}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        private_gists: {type: integer}
        total_private_repos: {type: integer}
        owned_private_repos: {type: integer}
        disk_usage: {type: integer}
        collaborators: {type: integer}
        two_factor_authentication: {type: boolean}
      required: [avatar_url, events_url, followers_url, following_url, gists_url, gravatar_id, html_url, id, node_id,
        login, organizations_url, received_events_url, repos_url, site_admin, starred_url, subscriptions_url, type,
        url, bio, blog, company, email, followers, following, hireable, location, name, public_gists, public_repos,
        created_at, updated_at, collaborators, disk_usage, owned_private_repos, private_gists, total_private_repos,
        two_factor_authentication]
    public-user:
      type: object
      properties:
        login: {type: string}
        id: {type: integer, format: int64}
        node_id: {type: string}
        avatar_url: {type: string, format: uri}
        gravatar_id: {type: string, nullable: true}
        url: {type: string, format: uri}
        html_url: {type: string, format: uri}
        followers_url: {type: string, format: uri}
        following_url: {type: string}
        gists_url: {type: string}
        starred_url: {type: string}
        subscriptions_url: {type: string, format: uri}
        organizations_url: {type: string, format: uri}
        repos_url: {type: string, format: uri}
        events_url: {type: string}
        received_events_url: {type: string, format: uri}
        type: {type: string}
        site_admin: {type: boolean}
        name: {type: string, nullable: true}
        company: {type: string, nullable: true}
        blog: {type: string, nullable: true}
        location: {type: string, nullable: true}
        email: {type: string, format: email, nullable: true}
        hireable: {type: boolean, nullable: true}
        bio: {type: string, nullable: true}
        public_repos: {type: integer}
        public_gists: {type: integer}
        followers: {type: integer}
        following: {type: integer}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
      required: [avatar_url, events_url, followers_url, following_url, gists_url, gravatar_id, html_url, id, node_id,
        login, organizations_url, received_events_url, repos_url, site_admin, starred_url, subscriptions_url, type,
        url, bio, blog, company, email, followers, following, hireable, location, name, public_gists, public_repos,
        created_at, updated_at]
    basic-error:
      type: object
      properties:
        message: {type: string}
    nullable-simple-user:
      type: object
      properties:
        name: {nullable: true, type: string}
        login: {type: string}
        id: {type: integer, format: int64}
        node_id: {type: string}
        avatar_url: {type: string, format: uri}
        gravatar_id: {type: string, nullable: true}
        url: {type: string, format: uri}
        html_url: {type: string, format: uri}
        followers_url: {type: string, format: uri}
        following_url: {type: string}
        gists_url: {type: string}
        starred_url: {type: string}
        subscriptions_url: {type: string, format: uri}
        organizations_url: {type: string, format: uri}
        repos_url: {type: string, format: uri}
        events_url: {type: string}
        received_events_url: {type: string, format: uri}
        type: {type: string}
        site_admin: {type: boolean}
      required: [avatar_url, events_url, followers_url, following_url, gists_url, gravatar_id, html_url, id, node_id,
        login, organizations_url, received_events_url, repos_url, site_admin, starred_url, subscriptions_url, type,
        url]
      nullable: true
    nullable-milestone:
      type: object
      properties:
        url: {type: string, format: uri}
        html_url: {type: string, format: uri}
        labels_url: {type: string, format: uri}
        id: {type: integer}
        node_id: {type: string}
        number: {type: integer}
        state:
          type: string
          enum: [open, closed]
        title: {type: string}
        description: {type: string, nullable: true}
        creator: {$ref: '#/components/schemas/nullable-simple-user'}
        open_issues: {type: integer}
        closed_issues: {type: integer}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        closed_at: {type: string, format: date-time, nullable: true}
        due_on: {type: string, format: date-time, nullable: true}
      required: [closed_issues, creator, description, due_on, closed_at, id, node_id, labels_url, html_url, number,
        open_issues, state, title, url, created_at, updated_at]
      nullable: true
    issue:
      type: object
      properties:
        id: {type: integer, format: int64}
        node_id: {type: string}
        url: {type: string, format: uri}
        repository_url: {type: string, format: uri}
        labels_url: {type: string}
        comments_url: {type: string, format: uri}
        events_url: {type: string, format: uri}
        html_url: {type: string, format: uri}
        number: {type: integer}
        state: {type: string}
        title: {type: string}
        body: {type: string, nullable: true}
        user: {$ref: '#/components/schemas/nullable-simple-user'}
        labels:
          type: array
          items:
            oneOf:
            - {type: string}
            - type: object
              properties:
                name: {type: string}
        assignee: {$ref: '#/components/schemas/nullable-simple-user'}
        milestone: {$ref: '#/components/schemas/nullable-milestone'}
        locked: {type: boolean}
        comments: {type: integer}
        pull_request:
          type: object
          properties:
            diff_url: {type: string, format: uri, nullable: true}
            html_url: {type: string, format: uri, nullable: true}
            patch_url: {type: string, format: uri, nullable: true}
            url: {type: string, format: uri, nullable: true}
          required: [diff_url, html_url, patch_url, url]
        closed_at: {type: string, format: date-time, nullable: true}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
      required: [assignee, closed_at, comments, comments_url, events_url, html_url, id, node_id, labels, labels_url,
        milestone, number, repository_url, state, locked, title, url, user, created_at, updated_at]
    validation-error:
      type: object
      required: [message, documentation_url]
      properties:
        message: {type: string}
        documentation_url: {type: string}
