{{/* The pod of one workload. Takes `root` and `own`, an entry of tfwatch.workloads. */}}
{{- define "tfwatch.pod" -}}
{{- $values := .root.Values -}}
{{- $fullname := include "tfwatch.fullname" .root -}}
{{- $serves := eq .own.component "serve" -}}
{{- with .own -}}
serviceAccountName: {{ .serviceAccount.name | quote }}
automountServiceAccountToken: {{ .serviceAccount.automountToken | default false }}
{{- /* A Service named tfwatch would add TFWATCH_* variables of its own. */}}
enableServiceLinks: false
terminationGracePeriodSeconds: {{ int .terminationGracePeriodSeconds }}
securityContext: {{- toYaml .podSecurityContext | nindent 2 }}
{{- range $key, $value := pick . "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{- with $value }}
{{ toYaml (dict $key .) }}
{{- end }}
{{- end }}
{{- with $values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
containers:
  - name: tfwatch
    image: {{ include "tfwatch.image" $.root | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    args:
      - {{ ternary "serve" "worker" $serves }}
      - {{ printf "--listen=%s:%d" $values.listen.host (int $values.listen.port) | quote }}
      {{- range $label, $value := .labels }}
      - {{ printf "--label=%s=%s" $label $value | quote }}
      {{- end }}
    env:
      - name: TFWATCH_CONFIG
        value: /etc/tfwatch/tfwatch.yaml
      - name: TFWATCH_HOME
        value: /var/lib/tfwatch
      {{- $secrets := list
        (list "TFWATCH_DATABASE_URL" $values.database.existingSecret $values.database.key)
        (list "TFWATCH_KEY" $values.fingerprintKey.existingSecret $values.fingerprintKey.key)
        (list "TFWATCH_READ_TOKEN" (and $serves $values.tokens.existingSecret) $values.tokens.readKey)
        (list "TFWATCH_WRITE_TOKEN" (and $serves $values.tokens.existingSecret) $values.tokens.writeKey)
        (list "TFWATCH_ADMIN_TOKEN" (and $serves $values.tokens.existingSecret) $values.tokens.adminKey)
        (list "TFWATCH_METRICS_TOKEN" (and $serves $values.tokens.existingSecret) $values.tokens.metricsKey)
        (list "TFWATCH_OIDC_SECRET" (and $serves $values.oidc.existingSecret) $values.oidc.key)
      }}
      {{- range $secrets }}
      {{- if and (index . 1) (index . 2) }}
      - name: {{ index . 0 }}
        valueFrom:
          secretKeyRef:
            name: {{ index . 1 | quote }}
            key: {{ index . 2 | quote }}
      {{- end }}
      {{- end }}
      {{- with .env }}{{ toYaml . | nindent 6 }}{{ end }}
    {{- with .envFrom }}
    envFrom: {{- toYaml . | nindent 6 }}
    {{- end }}
    ports:
      - name: http
        containerPort: {{ int $values.listen.port }}
    {{- /* Ten minutes for a migration. Only readiness asks the database: a restart would not bring it back. */}}
    startupProbe:
      httpGet: {path: /healthz, port: http}
      periodSeconds: 5
      timeoutSeconds: 5
      failureThreshold: 120
    livenessProbe:
      httpGet: {path: /healthz, port: http}
      periodSeconds: 20
      timeoutSeconds: 10
      failureThreshold: 6
    readinessProbe:
      httpGet: {path: /readyz, port: http}
      periodSeconds: 10
      timeoutSeconds: 10
    resources: {{- toYaml .resources | nindent 6 }}
    securityContext: {{- toYaml .securityContext | nindent 6 }}
    volumeMounts:
      {{- /* The whole folder: a file mounted by subPath never sees an update. */}}
      - {name: config, mountPath: /etc/tfwatch, readOnly: true}
      - {name: data, mountPath: /var/lib/tfwatch}
      - {name: home, mountPath: /home/tfwatch}
      - {name: tmp, mountPath: /tmp}
      {{- range $index, $secret := .secretMounts }}
      - {name: secret-{{ $index }}, mountPath: /secrets/{{ $secret }}, readOnly: true}
      {{- end }}
      {{- with .extraVolumeMounts }}{{ toYaml . | nindent 6 }}{{ end }}
volumes:
  - name: config
    configMap:
      name: {{ $fullname }}
  - name: data
    {{- if and $values.persistence.enabled (not $values.workers) }}
    persistentVolumeClaim:
      claimName: {{ $values.persistence.existingClaim | default $fullname | quote }}
    {{- else }}
    emptyDir: {}
    {{- end }}
  - {name: home, emptyDir: {}}
  - {name: tmp, emptyDir: {}}
  {{- range $index, $secret := .secretMounts }}
  - name: secret-{{ $index }}
    secret:
      secretName: {{ quote $secret }}
      {{- /* 0440. The files belong to root, and ssh minds the mode only of keys that its user owns. */}}
      defaultMode: 288
  {{- end }}
  {{- with .extraVolumes }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}
{{- end }}
