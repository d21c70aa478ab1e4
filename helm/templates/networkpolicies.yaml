{{- if .Values.networkPolicy.enabled }}
{{- range $name, $own := include "tfwatch.workloads" . | fromJson }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "tfwatch.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $own.component }}
  policyTypes: [Ingress{{ if $.Values.networkPolicy.egress }}, Egress{{ end }}]
  {{- if eq $own.component "serve" }}
  ingress:
    - ports:
        - port: http
      from:
        - podSelector:
            matchLabels: {{- include "tfwatch.selector" $ | nindent 14 }}
              app.kubernetes.io/component: test
        {{- with $.Values.networkPolicy.from }}{{ toYaml . | nindent 8 }}{{ end }}
  {{- end }}
  {{- with $.Values.networkPolicy.egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
