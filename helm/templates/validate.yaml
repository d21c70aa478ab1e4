{{- /* Combinations that Kubernetes would accept, but that cannot work. */ -}}
{{- $postgresql := .Values.database.existingSecret -}}

{{- if and (gt (int .Values.serve.replicas) 1) (not .Values.workers) -}}
  {{- if $postgresql -}}
    {{- fail "Without workers, each replica of serve would run every plan. Add a pool under workers, or set serve.replicas to 1." -}}
  {{- end -}}
  {{- fail "Several replicas cannot share SQLite: it is one file on one pod's volume. Set database.existingSecret and workers, as values-scaled.yaml does, or set serve.replicas to 1." -}}
{{- end -}}

{{- if and .Values.workers (not $postgresql) -}}
  {{- fail "Workers share a queue in PostgreSQL. Set database.existingSecret to a Secret that holds its URL." -}}
{{- end -}}

{{- if and $postgresql (or .Values.workers (not .Values.persistence.enabled)) (not .Values.fingerprintKey.existingSecret) -}}
  {{- fail "Each new pod would make up its own fingerprint key and could not compare earlier runs. Set fingerprintKey.existingSecret." -}}
{{- end -}}

{{- if hasKey .Values.config "database" -}}
  {{- fail "config.database would put a password in a ConfigMap. Set database.existingSecret instead." -}}
{{- end -}}

{{- if hasKey .Values.config "workers" -}}
  {{- fail "The chart sets config.workers itself. Remove it, and add a pool under the top-level workers." -}}
{{- end -}}

{{- if hasKey .Values.configFiles "tfwatch.yaml" -}}
  {{- fail "The chart writes tfwatch.yaml itself. Put its settings under config." -}}
{{- end -}}

{{- if and .Values.ingress.enabled (not .Values.tokens.existingSecret) (not .Values.config.auth) -}}
  {{- fail "Without tokens or sign-in, an Ingress would serve neither the pages nor the API. Set tokens.existingSecret, or config.auth." -}}
{{- end -}}

{{- if .Values.config.auth -}}
  {{- $secret := dig "oidc" "client_secret" "" .Values.config.auth | toString -}}
  {{- if not .Values.config.external_url -}}
    {{- fail "Sign-in sends people back to the address at which they reach the pages. Set config.external_url." -}}
  {{- else if and $secret (not (contains "${" $secret)) -}}
    {{- fail "config.auth.oidc.client_secret would put a secret in a ConfigMap. Set oidc.existingSecret instead." -}}
  {{- else if not (or $secret .Values.oidc.existingSecret) -}}
    {{- fail "Sign-in needs the client's secret. Set oidc.existingSecret." -}}
  {{- end -}}
{{- else if .Values.oidc.existingSecret -}}
  {{- fail "oidc.existingSecret alone signs nobody in. Set config.auth.oidc, with the issuer, the client's id and the groups." -}}
{{- end -}}

{{- if and .Values.tokens.metricsKey (not .Values.tokens.existingSecret) -}}
  {{- fail "tokens.metricsKey names a key of no Secret, so the metrics would stay open. Set tokens.existingSecret." -}}
{{- end -}}
