{{- with include "kube-lifecycle-exporter.webConfig" . -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "kube-lifecycle-exporter.fullname" $ }}-web-config
  namespace: {{ include "kube-lifecycle-exporter.namespace" $ | quote }}
  labels:
    {{- include "kube-lifecycle-exporter.labels" (list $ dict) | nindent 4 }}
data:
  web.yaml: {{ b64enc . }}
{{- end }}
