{{- if .Values.serviceMonitor.enabled -}}
{{- $monitor := .Values.serviceMonitor -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "kube-lifecycle-exporter.metadata" (list . $monitor.additionalLabels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "kube-lifecycle-exporter.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $monitor.interval }}
      {{- with $monitor.scrapeTimeout }}
      {{- if gt (include "kube-lifecycle-exporter.seconds" . | atoi) (include "kube-lifecycle-exporter.seconds" $monitor.interval | atoi) }}
      {{- fail "serviceMonitor.scrapeTimeout cannot exceed serviceMonitor.interval" }}
      {{- end }}
      scrapeTimeout: {{ . }}
      {{- end }}
      honorLabels: true
      {{- /* The same target labels as scrape-config.yaml gives, which says why. */}}
      relabelings:
        - action: replace
          targetLabel: job
          replacement: kube-lifecycle-exporter
        - action: replace
          sourceLabels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
          separator: /
          targetLabel: instance
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_name]
          regex: .+-([0-9]+)
          targetLabel: exporter_replica
        {{- /* The operator adds these. honorLabels would keep them off only the series that have their own. */}}
        - action: labeldrop
          regex: namespace|pod|container|service|endpoint
        {{- with $monitor.relabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $monitor.metricRelabelings }}
      metricRelabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
