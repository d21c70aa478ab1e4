- at:
  - tfwatch
  has: $TFWATCH_CONFIG $TFWATCH_HOME $TFWATCH_SERVER --config=VALUE --home=VALUE --install-completion
    --server=VALUE --show-completion --version check db demo diff doctor explain fix history ingest init
    rename report reset retire runs scan serve silence status worker
- at:
  - tfwatch demo
  has: $TFWATCH_LISTEN --engine=VALUE --json --listen=VALUE --no-serve --serve
- at:
  - tfwatch init
  has: --force --ref=VALUE --token-env=VALUE argument-1
- at:
  - tfwatch doctor
  has: --json --notify --resend
- at:
  - tfwatch serve
  has: $TFWATCH_LISTEN --listen=VALUE
- at:
  - tfwatch worker
  has: --label=VALUE --listen=VALUE
- at:
  - tfwatch scan
  has: --after-apply --commit=VALUE --fail-on=VALUE --json --older-than=VALUE --verbose -v argument-1
- at:
  - tfwatch ingest
  has: --after-apply --at=VALUE --commit=VALUE --fail-on=VALUE --json --label=VALUE --older-than=VALUE
    --partial --serial=VALUE --source=VALUE --workspace=VALUE -w=VALUE argument-1
- at:
  - tfwatch status
  has: --all --fail-on=VALUE --json --label=VALUE --no-group --older-than=VALUE --workspace=VALUE -w=VALUE
- at:
  - tfwatch report
  has: --format=json --format=markdown --format=terminal --json --label=VALUE --since=VALUE
- at:
  - tfwatch history
  has: --json --since=VALUE --workspace=VALUE -w=VALUE argument-1
- at:
  - tfwatch explain
  - tfwatch reset
  has: --json --workspace=VALUE -w=VALUE argument-1
- at:
  - tfwatch diff
  has: --json --verbose -v argument-1 argument-2
- at:
  - tfwatch fix
  has: --ignore --pr --source=VALUE --verbose --workspace=VALUE -v -w=VALUE argument-1
- at:
  - tfwatch check
  has: --backend-config=VALUE --base=VALUE --changed --comment --fail-on=VALUE --format=github --format=json
    --format=markdown --format=terminal --json --source=VALUE --var-file=VALUE --verbose --workspace=VALUE
    -v -w=VALUE argument-1
- at:
  - tfwatch retire
  has: argument-1
- at:
  - tfwatch rename
  has: --json argument-1 argument-2
- at:
  - tfwatch runs
  has: --before=VALUE --json --limit=VALUE --workspace=VALUE -w=VALUE show
- at:
  - tfwatch runs show
  - tfwatch silence remove
  - tfwatch db backup
  has: --json argument-1
- at:
  - tfwatch silence
  has: add list remove
- at:
  - tfwatch silence add
  has: --attribute=VALUE --author=VALUE --for=VALUE --group=VALUE --json --reason=VALUE --workspace=VALUE
    -w=VALUE argument-1
- at:
  - tfwatch silence list
  has: --json --workspace=VALUE -w=VALUE
- at:
  - tfwatch db
  has: backup copy prune rekey
- at:
  - tfwatch db prune
  - tfwatch db rekey
  has: --json
- at:
  - tfwatch db copy
  has: $TFWATCH_COPY_TO --json argument-1
