{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "kube-lifecycle-exporter.monitorBody" (list . "serviceMonitor" "endpoints") }}
{{- end }}
