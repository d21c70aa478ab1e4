# README.md describes every value. values-scaled.yaml shows PostgreSQL and workers.

# No image is published: build one from the Dockerfile and name it here.
image:
  repository: tfwatch
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# tfwatch.yaml, less `database` and `workers`. It lands in a ConfigMap, so write secrets as ${NAME}.
config: {}
# More files for /etc/tfwatch, by name: known_hosts, a .tfvars file.
configFiles: {}

# The chart creates no Secret. These name yours.
database:
  existingSecret: ""
  key: url
fingerprintKey:
  existingSecret: ""
  key: fingerprint-key
tokens:
  existingSecret: ""
  readKey: read-token
  writeKey: write-token
  # Allows `diff`, `fix` and whole errors over --server, which show values from a plan.
  adminKey: ""
  metricsKey: ""
# The client's secret for `config.auth.oidc`.
oidc:
  existingSecret: ""
  key: oidc-client-secret

serve:
  replicas: 1
  serviceAccount: {}

# Pools of workers, by name. With none, `serve` runs the plans itself.
workers: {}

# From here to `securityContext`: for every pod. `serve` and each pool may set these too.
env: []
envFrom: []
secretMounts: []
extraVolumes: []
extraVolumeMounts: []
# Two plans at once, each with an AWS provider that peaks at 830 MB, and tfwatch itself.
resources:
  requests:
    cpu: 500m
    memory: 2Gi
  limits:
    memory: 3Gi
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
# tfwatch needs about 30 seconds to interrupt its plans and see them out.
terminationGracePeriodSeconds: 60
podSecurityContext:
  runAsNonRoot: true
  # The image's own user: ssh refuses to run as one that is not in /etc/passwd.
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

persistence:
  enabled: true
  existingClaim: ""
  storageClass: ""
  size: 10Gi

listen:
  host: 0.0.0.0
  port: 9750

service:
  type: ClusterIP
  port: 9750
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  exposeMetrics: false
  annotations: {}

networkPolicy:
  enabled: false
  from:
    - podSelector: {}
  egress: []

podDisruptionBudget:
  enabled: true

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 1m
  scrapeTimeout: 30s
prometheusRule:
  enabled: false
  labels: {}
  alertLabels: {}
  runbookUrl: ""
  disabled: []

dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
