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
  GET /repos/{owner}/{repo}/issues/{issue_number}/comments:
    query:
      since: {type: string, format: date-time}
      per_page: {type: integer}
      page: {type: integer}
    body: {}
    answers:
      200:
        type: array
        items: {$ref: '#/components/schemas/issue-comment'}
      404: *id002
      410: *id005
  POST /repos/{owner}/{repo}/issues/{issue_number}/comments:
    query: {}
    body:
      type: object
      properties:
        body: {type: string}
      required: [body]
    answers:
      201: {$ref: '#/components/schemas/issue-comment'}
      403: *id001
      404: *id002
      410: *id005
      422: *id003
  PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}:
    query: {}
    body:
      type: object
      properties:
        body: {type: string}
      required: [body]
    answers:
      200: {$ref: '#/components/schemas/issue-comment'}
      422: *id003
  GET /repos/{owner}/{repo}/pulls:
    query:
      state:
        type: string
        enum: [open, closed, all]
      head: {type: string}
      base: {type: string}
      sort:
        type: string
        enum: [created, updated, popularity, long-running]
      direction:
        type: string
        enum: [asc, desc]
      per_page: {type: integer}
      page: {type: integer}
    body: {}
    answers:
      200:
        type: array
        items: {$ref: '#/components/schemas/pull-request-simple'}
      304: {}
      422: *id003
  POST /repos/{owner}/{repo}/pulls:
    query: {}
    body:
      type: object
      properties:
        title: {type: string}
        head: {type: string}
        base: {type: string}
        body: {type: string}
      required: [head, base]
    answers:
      201: {$ref: '#/components/schemas/pull-request'}
      403: *id001
      422: *id003
  PATCH /repos/{owner}/{repo}/pulls/{pull_number}:
    query: {}
    body:
      type: object
      properties:
        title: {type: string}
        body: {type: string}
        state:
          type: string
          enum: [open, closed]
    answers:
      200: {$ref: '#/components/schemas/pull-request'}
      403: *id001
      422: *id003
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
    issue-comment:
      type: object
      properties:
        id: {type: integer, format: int64}
        node_id: {type: string}
        url: {type: string, format: uri}
        body: {type: string}
        html_url: {type: string, format: uri}
        user: {$ref: '#/components/schemas/nullable-simple-user'}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        issue_url: {type: string, format: uri}
      required: [id, node_id, html_url, issue_url, user, url, created_at, updated_at]
    simple-user:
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
    nullable-license-simple:
      type: object
      properties:
        key: {type: string}
        name: {type: string}
        url: {type: string, nullable: true, format: uri}
        spdx_id: {type: string, nullable: true}
        node_id: {type: string}
      required: [key, name, url, spdx_id, node_id]
      nullable: true
    repository:
      type: object
      properties:
        id: {type: integer, format: int64}
        node_id: {type: string}
        name: {type: string}
        full_name: {type: string}
        license: {$ref: '#/components/schemas/nullable-license-simple'}
        forks: {type: integer}
        owner: {$ref: '#/components/schemas/simple-user'}
        private: {type: boolean}
        html_url: {type: string, format: uri}
        description: {type: string, nullable: true}
        fork: {type: boolean}
        url: {type: string, format: uri}
        archive_url: {type: string}
        assignees_url: {type: string}
        blobs_url: {type: string}
        branches_url: {type: string}
        collaborators_url: {type: string}
        comments_url: {type: string}
        commits_url: {type: string}
        compare_url: {type: string}
        contents_url: {type: string}
        contributors_url: {type: string, format: uri}
        deployments_url: {type: string, format: uri}
        downloads_url: {type: string, format: uri}
        events_url: {type: string, format: uri}
        forks_url: {type: string, format: uri}
        git_commits_url: {type: string}
        git_refs_url: {type: string}
        git_tags_url: {type: string}
        git_url: {type: string}
        issue_comment_url: {type: string}
        issue_events_url: {type: string}
        issues_url: {type: string}
        keys_url: {type: string}
        labels_url: {type: string}
        languages_url: {type: string, format: uri}
        merges_url: {type: string, format: uri}
        milestones_url: {type: string}
        notifications_url: {type: string}
        pulls_url: {type: string}
        releases_url: {type: string}
        ssh_url: {type: string}
        stargazers_url: {type: string, format: uri}
        statuses_url: {type: string}
        subscribers_url: {type: string, format: uri}
        subscription_url: {type: string, format: uri}
        tags_url: {type: string, format: uri}
        teams_url: {type: string, format: uri}
        trees_url: {type: string}
        clone_url: {type: string}
        mirror_url: {type: string, format: uri, nullable: true}
        hooks_url: {type: string, format: uri}
        svn_url: {type: string, format: uri}
        homepage: {type: string, format: uri, nullable: true}
        language: {type: string, nullable: true}
        forks_count: {type: integer}
        stargazers_count: {type: integer}
        watchers_count: {type: integer}
        size: {type: integer}
        default_branch: {type: string}
        open_issues_count: {type: integer}
        has_issues: {type: boolean}
        has_projects: {type: boolean}
        has_wiki: {type: boolean}
        has_pages: {type: boolean}
        has_downloads: {type: boolean}
        archived: {type: boolean}
        disabled: {type: boolean}
        pushed_at: {type: string, format: date-time, nullable: true}
        created_at: {type: string, format: date-time, nullable: true}
        updated_at: {type: string, format: date-time, nullable: true}
        open_issues: {type: integer}
        watchers: {type: integer}
      required: [archive_url, assignees_url, blobs_url, branches_url, collaborators_url, comments_url, commits_url,
        compare_url, contents_url, contributors_url, deployments_url, description, downloads_url, events_url, fork,
        forks_url, full_name, git_commits_url, git_refs_url, git_tags_url, hooks_url, html_url, id, node_id, issue_comment_url,
        issue_events_url, issues_url, keys_url, labels_url, languages_url, merges_url, milestones_url, name, notifications_url,
        owner, private, pulls_url, releases_url, stargazers_url, statuses_url, subscribers_url, subscription_url,
        tags_url, teams_url, trees_url, url, clone_url, default_branch, forks, forks_count, git_url, has_downloads,
        has_issues, has_projects, has_wiki, has_pages, homepage, language, archived, disabled, mirror_url, open_issues,
        open_issues_count, license, pushed_at, size, ssh_url, stargazers_count, svn_url, watchers, watchers_count,
        created_at, updated_at]
    link:
      type: object
      properties:
        href: {type: string}
      required: [href]
    author-association:
      type: string
      enum: [COLLABORATOR, CONTRIBUTOR, FIRST_TIMER, FIRST_TIME_CONTRIBUTOR, MANNEQUIN, MEMBER, NONE, OWNER]
    auto-merge:
      type: object
      properties:
        enabled_by: {$ref: '#/components/schemas/simple-user'}
        merge_method:
          type: string
          enum: [merge, squash, rebase]
        commit_title: {type: string}
        commit_message: {type: string}
      required: [enabled_by, merge_method, commit_title, commit_message]
      nullable: true
    pull-request-simple:
      type: object
      properties:
        url: {type: string, format: uri}
        id: {type: integer, format: int64}
        node_id: {type: string}
        html_url: {type: string, format: uri}
        diff_url: {type: string, format: uri}
        patch_url: {type: string, format: uri}
        issue_url: {type: string, format: uri}
        commits_url: {type: string, format: uri}
        review_comments_url: {type: string, format: uri}
        review_comment_url: {type: string}
        comments_url: {type: string, format: uri}
        statuses_url: {type: string, format: uri}
        number: {type: integer}
        state: {type: string}
        locked: {type: boolean}
        title: {type: string}
        user: {$ref: '#/components/schemas/nullable-simple-user'}
        body: {type: string, nullable: true}
        labels:
          type: array
          items:
            type: object
            properties:
              id: {type: integer, format: int64}
              node_id: {type: string}
              url: {type: string}
              name: {type: string}
              description: {type: string}
              color: {type: string}
              default: {type: boolean}
              archived_by:
                nullable: true
                allOf:
                - {$ref: '#/components/schemas/simple-user'}
            required: [id, node_id, url, name, description, color, default, archived_at, archived_by]
        milestone: {$ref: '#/components/schemas/nullable-milestone'}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        closed_at: {type: string, format: date-time, nullable: true}
        merged_at: {type: string, format: date-time, nullable: true}
        merge_commit_sha: {type: string, nullable: true}
        assignee: {$ref: '#/components/schemas/nullable-simple-user'}
        head:
          type: object
          properties:
            label: {type: string}
            ref: {type: string}
            repo: {$ref: '#/components/schemas/repository'}
            sha: {type: string}
            user: {$ref: '#/components/schemas/nullable-simple-user'}
          required: [label, ref, repo, sha, user]
        base:
          type: object
          properties:
            label: {type: string}
            ref: {type: string}
            repo: {$ref: '#/components/schemas/repository'}
            sha: {type: string}
            user: {$ref: '#/components/schemas/nullable-simple-user'}
          required: [label, ref, repo, sha, user]
        _links:
          type: object
          properties:
            comments: {$ref: '#/components/schemas/link'}
            commits: {$ref: '#/components/schemas/link'}
            statuses: {$ref: '#/components/schemas/link'}
            html: {$ref: '#/components/schemas/link'}
            issue: {$ref: '#/components/schemas/link'}
            review_comments: {$ref: '#/components/schemas/link'}
            review_comment: {$ref: '#/components/schemas/link'}
            self: {$ref: '#/components/schemas/link'}
          required: [comments, commits, statuses, html, issue, review_comments, review_comment, self]
        author_association: {$ref: '#/components/schemas/author-association'}
        auto_merge: {$ref: '#/components/schemas/auto-merge'}
      required: [_links, assignee, labels, base, body, closed_at, comments_url, commits_url, created_at, diff_url,
        head, html_url, id, node_id, issue_url, merge_commit_sha, merged_at, milestone, number, patch_url, review_comment_url,
        review_comments_url, statuses_url, state, locked, title, updated_at, url, user, author_association, auto_merge]
    pull-request:
      type: object
      properties:
        url: {type: string, format: uri}
        id: {type: integer, format: int64}
        node_id: {type: string}
        html_url: {type: string, format: uri}
        diff_url: {type: string, format: uri}
        patch_url: {type: string, format: uri}
        issue_url: {type: string, format: uri}
        commits_url: {type: string, format: uri}
        review_comments_url: {type: string, format: uri}
        review_comment_url: {type: string}
        comments_url: {type: string, format: uri}
        statuses_url: {type: string, format: uri}
        number: {type: integer}
        state:
          enum: [open, closed]
          type: string
        locked: {type: boolean}
        title: {type: string}
        user: {$ref: '#/components/schemas/simple-user'}
        body: {type: string, nullable: true}
        labels:
          type: array
          items:
            type: object
            properties:
              id: {type: integer, format: int64}
              node_id: {type: string}
              url: {type: string}
              name: {type: string}
              description: {type: string, nullable: true}
              color: {type: string}
              default: {type: boolean}
              archived_by:
                nullable: true
                allOf:
                - {$ref: '#/components/schemas/simple-user'}
            required: [id, node_id, url, name, description, color, default, archived_at, archived_by]
        milestone: {$ref: '#/components/schemas/nullable-milestone'}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        closed_at: {type: string, format: date-time, nullable: true}
        merged_at: {type: string, format: date-time, nullable: true}
        merge_commit_sha: {type: string, nullable: true}
        assignee: {$ref: '#/components/schemas/nullable-simple-user'}
        head:
          type: object
          properties:
            label: {type: string}
            ref: {type: string}
            repo: {$ref: '#/components/schemas/repository'}
            sha: {type: string}
            user: {$ref: '#/components/schemas/simple-user'}
          required: [label, ref, repo, sha, user]
        base:
          type: object
          properties:
            label: {type: string}
            ref: {type: string}
            repo: {$ref: '#/components/schemas/repository'}
            sha: {type: string}
            user: {$ref: '#/components/schemas/simple-user'}
          required: [label, ref, repo, sha, user]
        _links:
          type: object
          properties:
            comments: {$ref: '#/components/schemas/link'}
            commits: {$ref: '#/components/schemas/link'}
            statuses: {$ref: '#/components/schemas/link'}
            html: {$ref: '#/components/schemas/link'}
            issue: {$ref: '#/components/schemas/link'}
            review_comments: {$ref: '#/components/schemas/link'}
            review_comment: {$ref: '#/components/schemas/link'}
            self: {$ref: '#/components/schemas/link'}
          required: [comments, commits, statuses, html, issue, review_comments, review_comment, self]
        author_association: {$ref: '#/components/schemas/author-association'}
        auto_merge: {$ref: '#/components/schemas/auto-merge'}
        merged: {type: boolean}
        mergeable: {type: boolean, nullable: true}
        mergeable_state: {type: string}
        merged_by: {$ref: '#/components/schemas/nullable-simple-user'}
        comments: {type: integer}
        review_comments: {type: integer}
        maintainer_can_modify: {type: boolean}
        commits: {type: integer}
        additions: {type: integer}
        deletions: {type: integer}
        changed_files: {type: integer}
      required: [_links, assignee, labels, base, body, closed_at, comments_url, commits_url, created_at, diff_url,
        head, html_url, id, node_id, issue_url, merge_commit_sha, merged_at, milestone, number, patch_url, review_comment_url,
        review_comments_url, statuses_url, state, locked, title, updated_at, url, user, author_association, auto_merge,
        additions, changed_files, comments, commits, deletions, mergeable, mergeable_state, merged, maintainer_can_modify,
        merged_by, review_comments]
