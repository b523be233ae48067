{{- with .Values.podDisruptionBudget -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "kube-lifecycle-exporter.metadata" (list $ dict) | nindent 2 }}
spec:
  {{- toYaml . | nindent 2 }}
  selector:
    matchLabels:
      {{- include "kube-lifecycle-exporter.selectorLabels" $ | nindent 6 }}
{{- end }}
