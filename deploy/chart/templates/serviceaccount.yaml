{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "kube-lifecycle-exporter.serviceAccountName" . | quote }}
  namespace: {{ include "kube-lifecycle-exporter.namespace" . | quote }}
  labels:
    {{- include "kube-lifecycle-exporter.labels" (list . dict) | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
