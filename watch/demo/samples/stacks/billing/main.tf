module "service" {
  source = "../../modules/service"
  name   = "billing"
}
