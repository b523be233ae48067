{{/* The node agent's names and labels. */}}

{{- define "kube-lifecycle-exporter.agentName" -}}
{{ include "kube-lifecycle-exporter.fullname" . }}-agent
{{- end -}}

{{- define "kube-lifecycle-exporter.agentServiceAccountName" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.agent.serviceAccountName | default (include "kube-lifecycle-exporter.agentName" .) -}}
{{- else -}}
{{- required "set agent.serviceAccountName when serviceAccount.create is false" .Values.agent.serviceAccountName -}}
{{- end -}}
{{- end -}}

{{/* With a name of its own, so that nothing which selects the exporter's pods selects these. */}}
{{- define "kube-lifecycle-exporter.agentSelectorLabels" -}}
app.kubernetes.io/name: kube-lifecycle-exporter-agent
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes (list $ moreLabels). */}}
{{- define "kube-lifecycle-exporter.agentLabels" -}}
{{- $selector := include "kube-lifecycle-exporter.agentSelectorLabels" (first .) | fromYaml -}}
{{- mergeOverwrite (include "kube-lifecycle-exporter.labels" . | fromYaml) $selector | toYaml -}}
{{- end -}}
