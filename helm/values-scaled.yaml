# Two replicas of `serve` on PostgreSQL, and a pool of workers for each of two AWS accounts.
database:
  existingSecret: tfwatch
fingerprintKey:
  existingSecret: tfwatch
tokens:
  existingSecret: tfwatch

config:
  concurrency: 4
  discover:
    - git: &repository
        url: https://git.example.com/infra.git
        ref: main
        token: ${GIT_TOKEN}
      path: production
      prefix: production/
      labels: {account: production}
    - git: *repository
      path: staging
      prefix: staging/
      labels: {account: staging}

env:
  - name: GIT_TOKEN
    valueFrom:
      secretKeyRef: {name: tfwatch, key: git-token}

# Four plans at once.
resources:
  requests: {cpu: "2", memory: 4Gi}
  limits: {memory: 6Gi}

serve:
  replicas: 2
  # It runs no plans, but parses those that are pushed to it.
  resources:
    requests: {cpu: 200m, memory: 512Mi}
    limits: {memory: 2Gi}

workers:
  production:
    replicas: 3
    labels: {account: production}
    serviceAccount:
      annotations:
        eks.amazonaws.com/role-arn: arn:aws:iam::111111111111:role/tfwatch
  staging:
    labels: {account: staging}
    serviceAccount:
      annotations:
        eks.amazonaws.com/role-arn: arn:aws:iam::222222222222:role/tfwatch
