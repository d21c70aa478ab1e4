{{- define "tfwatch.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-tfwatch" .Release.Name) (contains "tfwatch" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "tfwatch.selector" -}}
app.kubernetes.io/name: tfwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tfwatch.labels" -}}
{{ include "tfwatch.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "tfwatch.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{/*
`serve` and each pool of workers, by resource name, with the shared pod settings folded in.
Lists are joined, an entry replacing a shared one of the same name; maps are merged; `affinity` is taken whole.
*/}}
{{- define "tfwatch.workloads" -}}
{{- $fullname := include "tfwatch.fullname" . -}}
{{- $all := dict $fullname (merge (dict "component" "serve") .Values.serve) -}}
{{- range $pool, $own := .Values.workers -}}
  {{- $_ := set $all (printf "%s-worker-%s" $fullname $pool) (merge (dict "component" (print "worker-" $pool)) $own) -}}
{{- end -}}
{{- range $name, $own := $all -}}
  {{- $_ := set $own "replicas" (dig "replicas" 1 $own) -}}
  {{- $_ := set $own "serviceAccount" (mergeOverwrite (dict "create" true "name" $name) ($own.serviceAccount | default dict)) -}}
  {{- range $key := list "envFrom" "secretMounts" "extraVolumeMounts" "tolerations" "topologySpreadConstraints" -}}
    {{- $_ := set $own $key (concat (get $.Values $key | default list) (get $own $key | default list) | uniq | default list) -}}
  {{- end -}}
  {{- range $key := list "env" "extraVolumes" -}}
    {{- $entries := get $own $key | default list -}}
    {{- $replaced := dict -}}
    {{- range $entries }}{{ $_ := set $replaced .name true }}{{ end -}}
    {{- range get $.Values $key | default list | reverse -}}
      {{- if not (hasKey $replaced .name) }}{{ $entries = prepend $entries . }}{{ end -}}
    {{- end -}}
    {{- $_ := set $own $key $entries -}}
  {{- end -}}
  {{- range $key := list "resources" "podAnnotations" "podLabels" "nodeSelector" "podSecurityContext" "securityContext" -}}
    {{- $_ := set $own $key (mergeOverwrite (get $.Values $key | default dict | deepCopy) (get $own $key | default dict)) -}}
  {{- end -}}
  {{- range $key := list "affinity" "priorityClassName" "terminationGracePeriodSeconds" -}}
    {{- $_ := set $own $key (dig $key (get $.Values $key) $own) -}}
  {{- end -}}
{{- end -}}
{{- toJson $all -}}
{{- end }}
