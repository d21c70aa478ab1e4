variable "name" {}

locals {
  build = "${var.name}-${timestamp()}"
}

resource "terraform_data" "deploy" {
  triggers_replace = { build = local.build }
}

resource "terraform_data" "smoke" {
  triggers_replace = terraform_data.deploy.id
}
