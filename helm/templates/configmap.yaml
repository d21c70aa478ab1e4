{{- $config := deepCopy .Values.config -}}
{{- if .Values.database.existingSecret }}{{ $_ := set $config "database" "${TFWATCH_DATABASE_URL}" }}{{ end -}}
{{- if .Values.workers }}{{ $_ := set $config "workers" true }}{{ end -}}
{{- if .Values.oidc.existingSecret }}{{ $_ := set $config "auth" (merge (dict "oidc" (dict "client_secret" "${TFWATCH_OIDC_SECRET}")) ($config.auth | default dict)) }}{{ end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tfwatch.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" . | nindent 4 }}
data:
  tfwatch.yaml: | {{- toYaml $config | nindent 4 }}
  {{- range $name, $text := .Values.configFiles }}
  {{ quote $name }}: {{ quote $text }}
  {{- end }}
