apiVersion: v1
kind: Namespace
metadata:
  name: kube-lifecycle-exporter
  labels:
    pod-security.kubernetes.io/enforce: restricted
