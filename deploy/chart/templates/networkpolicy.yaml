{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kube-lifecycle-exporter.metadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kube-lifecycle-exporter.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- pick .Values.networkPolicy "ingress" "egress" | toYaml | nindent 2 }}
{{- end }}
