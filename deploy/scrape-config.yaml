# For a Prometheus that the Prometheus Operator does not manage. It needs list and watch on pods.
scrape_configs:
  - job_name: kube-lifecycle-exporter
    # Keep this equal to the chart's serviceMonitor.interval, from which --zero-hold follows.
    scrape_interval: 30s
    honor_labels: true
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - role: pod
            label: app.kubernetes.io/name=kube-lifecycle-exporter
    # Add no namespace, pod or container here: on these series, those labels name the workload.
    relabel_configs:
      - action: keep
        source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: metrics
      - action: drop
        source_labels: [__meta_kubernetes_pod_phase]
        regex: Failed|Succeeded
      # Unlike the address, this outlives the pod, so a restart is a counter reset and not new series.
      - source_labels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
        separator: /
        target_label: instance
      # Queries sum within a replica and take the largest sum. This is the ordinal and not the
      # pod's name, so that releases which watch different namespaces add up.
      - source_labels: [__meta_kubernetes_pod_name]
        regex: .+-([0-9]+)
        target_label: exporter_replica
    # With the chart's tls.secretName. Mount the Secret's ca.crt, and put in your Service's name.
    # scheme: https
    # tls_config:
    #   ca_file: /etc/prometheus/kube-lifecycle-exporter/ca.crt
    #   server_name: kube-lifecycle-exporter.monitoring.svc
    # With the chart's authFilter.
    # authorization:
    #   credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
