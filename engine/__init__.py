"""Starts terraform, tofu, terragrunt and git. Nothing else starts a process."""
