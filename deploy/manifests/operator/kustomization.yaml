# The exporter, with a ServiceMonitor, a PrometheusRule and dashboards for Grafana's sidecar.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - monitoring.yaml
# Where Prometheus selects by label, as kube-prometheus-stack's does, add that label:
# labels:
#   - pairs: {release: kube-prometheus-stack}
