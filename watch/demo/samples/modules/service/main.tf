variable "name" {}

locals {
  build = "${var.name}-1.4.2"
}

resource "terraform_data" "deploy" {
  triggers_replace = { build = local.build }
}

resource "terraform_data" "smoke" {
  triggers_replace = terraform_data.deploy.id
}
