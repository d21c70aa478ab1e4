{{- range include "tfwatch.workloads" . | fromJson }}
{{- if .serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .serviceAccount.name | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" $ | nindent 4 }}
  {{- with .serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
