# Gates every workspace that a pull request affects. The runner has tfwatch, the engine and credentials to plan.
on: pull_request
jobs:
  gate:
    runs-on: self-hosted
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - run: tfwatch check --changed --base "origin/$GITHUB_BASE_REF" --format github --comment
        env:
          GITHUB_TOKEN: ${{ github.token }}
