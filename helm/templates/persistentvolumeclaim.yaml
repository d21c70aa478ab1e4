{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) (not .Values.workers) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "tfwatch.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tfwatch.labels" . | nindent 4 }}
  annotations:
    # The history and the fingerprint key outlive an uninstall, and a move to workers.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.persistence.size | quote }}
{{- end }}
