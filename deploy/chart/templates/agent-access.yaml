{{- if .Values.agent.enabled }}
{{- $home := include "kube-lifecycle-exporter.namespace" . }}
{{- $account := include "kube-lifecycle-exporter.agentServiceAccountName" . }}
{{- $labels := include "kube-lifecycle-exporter.agentLabels" (list . dict) }}
{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account }}
  namespace: {{ quote $home }}
  labels:
    {{- nindent 4 $labels }}
automountServiceAccountToken: false
{{- end }}
{{- if .Values.rbac.create }}
{{- $name := printf "%s.%s" (include "kube-lifecycle-exporter.agentName" .) $home }}
{{- $kind := ternary "ClusterRole" "Role" (empty .Values.namespaces) }}
{{- /* Each agent keeps its counts in an Event in its own namespace. */}}
{{- $namespaces := list "" }}
{{- with .Values.namespaces }}{{ $namespaces = append . $home | uniq }}{{ end }}
{{- range $namespace := $namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- nindent 4 $labels }}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- nindent 4 $labels }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ quote $account }}
    namespace: {{ quote $home }}
{{- end }}
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "kube-lifecycle-exporter.agentName" . | quote }}
  namespace: {{ quote $home }}
  labels:
    {{- nindent 4 $labels }}
spec:
  podSelector:
    matchLabels:
      {{- include "kube-lifecycle-exporter.agentSelectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- pick .Values.networkPolicy "egress" | toYaml | nindent 2 }}
{{- end }}
{{- end }}
