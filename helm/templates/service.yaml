apiVersion: v1
kind: Service
metadata:
  name: {{ include "tfwatch.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "tfwatch.selector" . | nindent 4 }}
    app.kubernetes.io/component: serve
  ports:
    - name: http
      port: {{ int .Values.service.port }}
      targetPort: http
