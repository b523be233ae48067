{{- if .Values.prometheusRule.enabled -}}
{{- $settings := .Values.prometheusRule -}}
{{- $disabled := $settings.disabled | default dict -}}
{{- $customRules := $settings.customRules | default dict -}}
{{- $dashboardPaths := .Files.Get "alerts/dashboard-paths.json" | fromJson -}}
{{- /* The mixin writes this text wherever a list of labels should have the kept ones too. */ -}}
{{- $workloadLabels := "workload_type, workload" -}}
{{- $keptLabels := prepend ($settings.keepLabels | default list) $workloadLabels | join ", " -}}
{{- $groups := list -}}
{{- $alerts := list -}}

{{- range $path, $_ := .Files.Glob "alerts/*.rules.yaml" -}}
  {{- range $group := ($.Files.Get $path | fromYaml).groups -}}
    {{- $rules := list -}}
    {{- range $rule := $group.rules -}}
      {{- $alerts = append $alerts $rule.alert -}}
      {{- $custom := get $customRules $rule.alert | default dict -}}
      {{- if hasKey $custom "threshold" -}}
        {{- /* Every expression ends in its threshold. */ -}}
        {{- $_ := regexReplaceAllLiteral "[0-9.]+\\s*$" $rule.expr (toJson $custom.threshold | trimAll "\"") | set $rule "expr" -}}
      {{- end -}}
      {{- $_ := replace $workloadLabels $keptLabels $rule.expr | set $rule "expr" -}}
      {{- $_ := mergeOverwrite $rule (pick $custom "for") -}}
      {{- if not (dig "keepFiringFor" true $settings) }}{{ $_ := unset $rule "keep_firing_for" }}{{ end -}}
      {{- $_ := mergeOverwrite $rule.labels ($settings.additionalRuleLabels | default dict) (pick $custom "severity") -}}
      {{- with $settings.runbookUrl -}}
        {{- $_ := regexReplaceAllLiteral "^[^#]*" $rule.annotations.runbook_url . | set $rule.annotations "runbook_url" -}}
      {{- end -}}
      {{- with $settings.grafanaUrl -}}
        {{- $_ := print (trimSuffix "/" .) (get $dashboardPaths $rule.alert) | set $rule.annotations "dashboard_url" -}}
      {{- end -}}
      {{- $_ := mergeOverwrite $rule.annotations ($settings.additionalRuleAnnotations | default dict) -}}
      {{- if not (get $disabled $rule.alert) }}{{ $rules = append $rules $rule }}{{ end -}}
    {{- end -}}
    {{- if $rules }}{{ $groups = set $group "rules" $rules | append $groups }}{{ end -}}
  {{- end -}}
{{- else -}}
  {{- fail "the chart's alerts/ is empty: it is a symbolic link, so check out with git's core.symlinks on" -}}
{{- end -}}

{{- range keys $disabled $customRules -}}
  {{- if not (has . $alerts) -}}
    {{- printf "prometheusRule: no alert is named %s. The alerts are %s" . (sortAlpha $alerts | join ", ") | fail -}}
  {{- end -}}
{{- end -}}

{{- $metadata := include "kube-lifecycle-exporter.metadata" (list . $settings.additionalLabels) | fromYaml -}}
{{- with $settings.namespace }}{{ $_ := set $metadata "namespace" . }}{{ end -}}

apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  {{- dict "groups" $groups | toYaml | nindent 2 }}
{{- end }}
