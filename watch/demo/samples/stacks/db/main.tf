resource "terraform_data" "password" {
  triggers_replace = { length = 16 }
}
