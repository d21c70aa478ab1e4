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

{{- if and .Values.ingress.enabled (not .Values.tokens.existingSecret) -}}
  {{- fail "Without tokens, an Ingress would serve neither the pages nor the API. Set tokens.existingSecret." -}}
{{- end -}}

{{- if and .Values.tokens.metricsKey (not .Values.tokens.existingSecret) -}}
  {{- fail "tokens.metricsKey names a key of no Secret, so the metrics would stay open. Set tokens.existingSecret." -}}
{{- end -}}
