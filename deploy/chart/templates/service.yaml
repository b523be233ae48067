apiVersion: v1
kind: Service
metadata:
  {{- include "kube-lifecycle-exporter.metadata" (list . dict) | nindent 2 }}
spec:
  {{- /* Replicas have counts of their own, so no address may balance over them. */}}
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "kube-lifecycle-exporter.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
