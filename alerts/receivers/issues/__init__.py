"""Keep one issue for each group, on GitHub, GitLab or Gitea."""
