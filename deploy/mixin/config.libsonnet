{
  _config+:: {
    // Label matchers that every query gets, such as 'job="kube-lifecycle-exporter"'.
    selector: '',

    // The label that tells clusters apart. Your series need not have it.
    clusterLabel: 'cluster',

    // The label that tells the exporter's replicas apart.
    replicaLabel: 'exporter_replica',

    // More labels for workload alerts to keep, such as ['label_team'] with `--pod-labels team`.
    keepLabels: [],

    // Grafana's address, such as 'https://grafana.example.com'. Alerts then carry a dashboard_url.
    grafanaUrl: '',
  },
}
