{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "tfwatch.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "tfwatch.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "tfwatch.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      scrapeTimeout: {{ .Values.serviceMonitor.scrapeTimeout }}
      {{- with .Values.tokens.metricsKey }}
      authorization:
        credentials:
          name: {{ quote $.Values.tokens.existingSecret }}
          key: {{ quote . }}
      {{- end }}
      # A workspace's label may be called service or namespace, as the target's are.
      honorLabels: true
{{- end }}
