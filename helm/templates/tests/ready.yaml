apiVersion: v1
kind: Pod
metadata:
  name: {{ include "tfwatch.fullname" . }}-test
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext: {{- toYaml .Values.podSecurityContext | nindent 4 }}
  {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" }}
  {{- with $value }}{{ toYaml (dict $key .) | nindent 2 }}{{ end }}
  {{- end }}
  containers:
    - name: ready
      image: {{ include "tfwatch.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command:
        - python
        - -c
        - |
          import sys, urllib.request
          for path in "/readyz", "/metrics":
              print(path, urllib.request.urlopen(sys.argv[1] + path, timeout=30).status)
      args:
        - http://{{ include "tfwatch.fullname" . }}:{{ int .Values.service.port }}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 64Mi}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
