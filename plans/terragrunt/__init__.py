"""Terragrunt's own files: what they give a root module as inputs, and where its source comes from."""
