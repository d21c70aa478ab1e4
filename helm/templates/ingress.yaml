{{- if .Values.ingress.enabled }}
{{- $host := required "An Ingress needs a name to answer to. Set ingress.host." .Values.ingress.host }}
{{- /* An Ingress cannot leave a path out, so it lists all the others. */}}
{{- $paths := dict "/" "Exact" "/healthz" "Exact" "/readyz" "Exact" }}
{{- range list "/actions" "/api" "/auth" "/findings" "/groups" "/report" "/silences" "/static" "/workspaces" }}{{ $_ := set $paths . "Prefix" }}{{ end }}
{{- if .Values.ingress.exposeMetrics }}{{ $paths = dict "/" "Prefix" }}{{ end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "tfwatch.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" . | nindent 4 }}
  {{- with .Values.ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- range $path, $type := $paths }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend:
              service:
                name: {{ include "tfwatch.fullname" $ }}
                port:
                  name: http
          {{- end }}
{{- end }}
