# The source alone cannot say which branch is taken, so it takes an apply to prove this phantom.
resource "terraform_data" "machine" {
  triggers_replace = { image = fileexists("IMAGE") ? file("IMAGE") : uuid() }
}
