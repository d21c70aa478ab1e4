aws-autoscaler-capacity:
  unapplied aws_autoscaling_group.workers: {verdict: drift, cause: external_change}
  applied aws_autoscaling_group.workers: {verdict: suspected, cause: external_change}
aws-estate:
  unapplied module.service["search"].aws_ecs_task_definition.this: {verdict: suspected}
aws-inline-rules-fight:
  unapplied aws_route_table.public: {verdict: suspected}
  unapplied aws_security_group.api: {verdict: suspected}
aws-instance-arguments:
  unapplied aws_instance.agent: {verdict: suspected}
  unapplied aws_instance.web: {verdict: suspected}
  unapplied aws_ssm_parameter.web_address: {verdict: suspected}
aws-key-arn-and-etag:
  unapplied aws_kms_key_policy.data: {verdict: suspected}
  unapplied aws_s3_object.index: {verdict: suspected}
  applied aws_kms_key_policy.data: {verdict: suspected}
  applied aws_s3_object.index: {verdict: suspected}
aws-lambda-alias:
  unapplied aws_lambda_function.resizer:
    verdict: suspected
    attributes: [qualified_arn, qualified_invoke_arn, version]
  unapplied aws_lambda_alias.resizer: {verdict: suspected}
  unapplied aws_lambda_permission.schedule: {verdict: suspected}
  applied aws_lambda_function.resizer:
    verdict: suspected
    attributes: [qualified_arn, qualified_invoke_arn, version]
  applied aws_lambda_alias.resizer: {verdict: suspected}
  applied aws_lambda_permission.schedule: {verdict: suspected}
core-absolute-path:
  unapplied terraform_data.bootstrap: {verdict: suspected}
core-api-rewrites-values:
  unapplied gatehouse_policy.readers: {verdict: suspected}
  unapplied zonekit_alias.portal: {verdict: suspected}
  unapplied zonekit_alias.status: {verdict: suspected}
  unapplied streamly_topic.orders: {verdict: pending, cause: config_change}
  unapplied streamly_consumer_group.billing: {verdict: drift, cause: external_change}
  applied gatehouse_policy.readers: {verdict: suspected}
  applied zonekit_alias.status: {verdict: suspected}
  applied streamly_topic.orders: {verdict: suspected, cause: config_change}
core-create-if-absent:
  unapplied local_file.image[0]: {verdict: pending, cause: config_change}
  applied local_file.image[0]: {verdict: suspected}
  applied-4 local_file.image[0]: {verdict: suspected}
core-depends-on-data-old-engine:
  unapplied null_resource.reload: {verdict: suspected}
core-external-never-repeats:
  unapplied pagewatch_monitor.admin: {verdict: suspected}
core-near-missing-package:
  missing terraform_data.build: {verdict: suspected, cause: volatile_value}
  other-applied terraform_data.build: {verdict: suspected, cause: volatile_value}
core-rotation-shorter-than-gap:
  unapplied time_rotating.db: {verdict: suspected}
  unapplied random_id.db_suffix: {verdict: suspected}
core-two-owners-one-file:
  unapplied local_file.platform_motd: {verdict: suspected}
  applied local_file.security_motd: {verdict: suspected}
helm-near-failed-upgrade:
  failed-thrice helm_release.portal: {verdict: suspected}
hist-capped-edit-outlived:
  first streamly_topic.orders: {verdict: pending, cause: config_change}
hist-cosmetic-edit-unapplied:
  first gatehouse_role.app: {verdict: suspected, cause: equivalent_value}
hist-imported-then-targeted:
  first gatehouse_role.ci: {verdict: suspected, cause: equivalent_value}
hist-old-phantoms-busy-repo:
  first streamly_topic.audit: {verdict: pending, cause: config_change}
  first zonekit_alias.shop: {verdict: suspected}
  applied streamly_topic.audit: {verdict: pending, cause: config_change}
  applied zonekit_alias.shop: {verdict: suspected}
hist-refactor-after-edit:
  first streamly_topic.events: {verdict: pending, cause: config_change}
  applied streamly_topic.events: {verdict: pending, cause: config_change}
k8s-job-reaped:
  unapplied kubernetes_job_v1.seed: {verdict: suspected}
  applied kubernetes_job_v1.seed: {cause: not_persisted}
  applied-twice kubernetes_job_v1.seed: {cause: not_persisted}
mimic-api-respells-ids:
  unapplied skyline_role_assignment.reader: {verdict: suspected}
  unapplied skyline_tag_binding.checkout: {verdict: pending, cause: config_change}
  unapplied skyline_budget.shop: {verdict: suspected}
  applied skyline_tag_binding.checkout: {verdict: suspected, cause: config_change}
more-fresh-checkout:
  unapplied local_file.kubeconfig: {verdict: drift, cause: external_change}
  applied local_file.kubeconfig: {verdict: drift, cause: external_change}
  applied-twice local_file.kubeconfig: {verdict: drift, cause: external_change}
more-hash-of-own-output:
  unapplied terraform_data.build: {verdict: pending, cause: config_change}
  unapplied random_id.release: {verdict: pending}
  applied terraform_data.build: {verdict: pending, cause: config_change}
  applied random_id.release: {verdict: pending}
  applied-thrice terraform_data.build: {verdict: pending, cause: config_change}
  applied-thrice random_id.release: {verdict: pending}
more-provisioner-always-fails:
  unapplied terraform_data.migrate: {verdict: pending}
  applied terraform_data.migrate: {verdict: suspected}
more-renewal-longer-than-life:
  unapplied tls_self_signed_cert.web: {verdict: suspected}
  unapplied local_file.cert: {verdict: suspected}
more-script-reads-clock:
  unapplied random_pet.node: {verdict: suspected}
  unapplied local_file.inventory: {verdict: suspected}
more-script-rewrites-file:
  unapplied local_file.settings: {verdict: drift, cause: external_change}
  unapplied terraform_data.reload: {verdict: drift}
  applied local_file.settings: {verdict: suspected, cause: not_persisted}
  applied terraform_data.reload: {verdict: suspected}
near-busy-data:
  after-first-apply terraform_data.d: {verdict: suspected, cause: volatile_value}
near-stale-branch:
  recreated terraform_data.r: {verdict: suspected}
  recreated terraform_data.c: {verdict: suspected}
near-stale-branch-no-history:
  recreated terraform_data.r: {verdict: suspected}
  recreated terraform_data.c: {verdict: suspected}
pg-membership-fight:
  unapplied postgresql_role.analyst: {verdict: suspected}
pg-overlapping-grants:
  unapplied postgresql_grant.read: {verdict: suspected}
  unapplied postgresql_grant.write: {verdict: suspected}
  applied postgresql_grant.read: {verdict: suspected}
random-near-imported-password:
  imported random_password.database: {verdict: suspected}
restapi-order-rotates:
  unapplied restapi_object.allow: {verdict: suspected}
  applied restapi_object.allow: {verdict: suspected}
restapi-server-adds-fields:
  unapplied restapi_object.alert: {verdict: suspected}
  applied restapi_object.alert: {verdict: suspected}
  edited restapi_object.alert: {verdict: pending, cause: config_change}
seed-covert-reissue:
  unapplied trustline_client_certificate.gateway: {verdict: suspected}
  relapsed trustline_client_certificate.gateway: {verdict: suspected}
seed-decaying-validity:
  unapplied edgecdn_origin_certificate.shop: {verdict: suspected}
seed-false-versus-zero:
  unapplied netgrid_firewall.office: {verdict: suspected}
  unapplied zonekit_record.office: {verdict: suspected}
seed-ignore-all-after-upgrade:
  unapplied keysafe_certificate.ingress: {verdict: suspected}
seed-sensitive-custom-data:
  unapplied vmyard_machine.search[0]: {verdict: suspected}
  unapplied vmyard_machine.search[1]: {verdict: suspected}
time-fixed-rotation-date:
  unapplied time_rotating.quarter: {verdict: suspected}
  unapplied random_password.service: {verdict: suspected}
  applied time_rotating.quarter: {verdict: suspected}
  applied random_password.service: {verdict: suspected}
  applied-twice time_rotating.quarter: {verdict: suspected}
  applied-twice random_password.service: {verdict: suspected}
time-near-rotation-left-behind:
  due random_password.service: {found: false}
tls-near-empty-subject:
  waiting tls_self_signed_cert.edge: {verdict: suspected, cause: equivalent_value}
  refreshed tls_self_signed_cert.edge: {verdict: suspected, cause: equivalent_value}
vault-duration-text:
  unapplied vault_pki_secret_backend_role.services: {verdict: suspected}
  applied vault_pki_secret_backend_role.services: {verdict: suspected}
