module "service" {
  source = "../../modules/service"
  name   = "web"
}
