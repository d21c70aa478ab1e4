resource "terraform_data" "machine" {
  triggers_replace = { image = "batch-7" }
}
