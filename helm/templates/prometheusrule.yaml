{{- if .Values.prometheusRule.enabled }}
{{- $options := .Values.prometheusRule }}

{{- /* The rules join workspace labels by name, so name every label that the config uses. */}}
{{- $shipped := "team, owner, env, environment" }}
{{- $carried := splitList ", " $shipped }}
{{- with .Values.config }}
  {{- range concat (list (.defaults | default dict)) (.workspaces | default list) (.discover | default list) }}
    {{- $carried = concat $carried (.labels | default dict | keys | sortAlpha) }}
  {{- end }}
{{- end }}
{{- $spec := .Files.Get "files/rules.yaml" | replace $shipped (uniq $carried | join ", ") | fromYaml }}

{{- $unknown := $options.disabled }}
{{- range $group := $spec.groups }}
  {{- $rules := list }}
  {{- range $rule := $group.rules }}
    {{- if .alert }}
      {{- $unknown = without $unknown .alert }}
      {{- $_ := mergeOverwrite .labels $options.alertLabels }}
      {{- with $options.runbookUrl }}
        {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
      {{- end }}
    {{- end }}
    {{- if not (has .alert $options.disabled) }}{{ $rules = append $rules $rule }}{{ end }}
  {{- end }}
  {{- $_ := set $group "rules" $rules }}
{{- end }}
{{- with $unknown }}
  {{- fail (printf "prometheusRule.disabled names %s, but files/rules.yaml has no such alert." (join ", " .)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "tfwatch.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "tfwatch.labels" . | fromYaml) $options.labels | toYaml | nindent 4 }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
