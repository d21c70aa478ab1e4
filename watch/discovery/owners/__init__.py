"""`owners`: the label `owner`, from the CODEOWNERS file of GitHub, GitLab or Gitea."""
