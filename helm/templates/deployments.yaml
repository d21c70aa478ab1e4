{{- range $name, $own := include "tfwatch.workloads" . | fromJson }}
{{- $selector := set (include "tfwatch.selector" $ | fromYaml) "app.kubernetes.io/component" $own.component }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $own.component }}
spec:
  replicas: {{ int $own.replicas }}
  strategy:
    {{- if $.Values.workers }}
    type: RollingUpdate
    {{- /* Spelt out, so that Helm owns these fields and can remove them on a change to Recreate. */}}
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) $selector $own.podLabels | toYaml | nindent 8 }}
      {{- with $own.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec: {{- include "tfwatch.pod" (dict "root" $ "own" $own) | nindent 6 }}
{{- end }}
