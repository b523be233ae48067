{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
{{- $json := $.Files.Get $path | mustFromJson | mustToRawJson }}
{{- with $.Values.teamLabels }}
{{- $json = replace "label_team" (first . | include "kube-lifecycle-exporter.exportedName") $json }}
{{- end }}
{{- with $.Values.prometheusRule.selector }}
{{- /* Each query of the exporter's series begins with the cluster, but the one that lists the clusters. */}}
{{- $matchers := mustToRawJson . | trimPrefix "\"" | trimSuffix "\"" }}
{{- $json = replace `{cluster=~\"$cluster\"` (printf `{%s, cluster=~\"$cluster\"` $matchers) $json }}
{{- $json = replace "_build_info{}" (printf "_build_info{%s}" $matchers) $json }}
{{- end }}
{{- with $.Values.dashboards.podUrl }}
{{- $json = mustRegexReplaceAllLiteral `"/d/\$\{pod_dashboard\}[^"]*"` $json (mustToRawJson .) }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kube-lifecycle-exporter.fullname" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Values.dashboards.namespace | default (include "kube-lifecycle-exporter.namespace" $) | quote }}
  labels:
    {{- include "kube-lifecycle-exporter.labels" (list $ $.Values.dashboards.labels) | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* The sidecar writes every chart's dashboards into one folder, by key. */}}
  kube-lifecycle-{{ base $path }}: |-
    {{ $json }}
{{- end }}
{{- end }}
