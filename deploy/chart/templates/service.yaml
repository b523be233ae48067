{{- $service := .Values.service | default dict -}}
{{- $type := $service.type | default "ClusterIP" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "kube-lifecycle-exporter.metadata" (list . $service.labels) | nindent 2 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- if ne $type "ClusterIP" }}
  type: {{ $type }}
  {{- end }}
  {{- /* Replicas have counts of their own, so by default no address balances over them. */}}
  {{- $clusterIP := dig "clusterIP" "None" $service }}
  {{- if and $clusterIP (or (ne $clusterIP "None") (eq $type "ClusterIP")) }}
  clusterIP: {{ $clusterIP }}
  {{- end }}
  {{- range list "ipFamilies" "ipFamilyPolicy" "loadBalancerIP" "loadBalancerSourceRanges" }}
  {{- if get $service . }}
  {{- pick $service . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  publishNotReadyAddresses: true
  selector:
    {{- include "kube-lifecycle-exporter.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ $service.port | default 8080 }}
      targetPort: metrics
      {{- with $service.nodePort }}
      {{- if eq $type "ClusterIP" }}{{ fail "service.nodePort needs a service.type of NodePort or LoadBalancer" }}{{ end }}
      nodePort: {{ . }}
      {{- end }}
