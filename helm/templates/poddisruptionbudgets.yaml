{{- range $name, $own := include "tfwatch.workloads" . | fromJson }}
{{- if and $.Values.podDisruptionBudget.enabled (gt (int $own.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "tfwatch.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $own.component }}
{{- end }}
{{- end }}
