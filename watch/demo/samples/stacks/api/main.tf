module "service" {
  source = "../../modules/service"
  name   = "api"
}
