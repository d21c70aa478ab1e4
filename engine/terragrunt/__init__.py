"""Plan Terragrunt units without writing to them."""
