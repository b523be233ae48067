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

    // The address of your copy of docs/runbooks.md.
    runbookUrl: 'docs/runbooks.md',

    // False leaves keep_firing_for out of every rule, for a rule evaluator that lacks it.
    keepFiringFor: true,

    // By each alert's name, less its KubeLifecycle prefix. docs/alerts.md says what each threshold
    // is compared with. Each alert also takes `severity`, which is otherwise 'warning', and
    // `enabled: false`. A duration is a whole number of s, m, h or d.
    //
    // Gauges are left out while the exporter restarts or its Pod watch is down. Three minutes of
    // keepFiringFor carry an alert across that gap, and still let it resolve within ten minutes of
    // a fix that has to wait out a five-minute back-off.
    alerts: {
      ContainerOOMKilled: { threshold: 0, window: '1h' },
      ContainerCrashing: { threshold: 3, 'for': '2m', keepFiringFor: '3m' },
      ContainerKilledAfterGrace: { threshold: 0, window: '30m', severity: 'info' },

      WorkloadDown: { threshold: 0, 'for': '2m', keepFiringFor: '3m' },
      // The window is how long the pods that were evicted from a lost node are tied to it.
      PodNotReady: { threshold: 300, keepFiringFor: '3m', window: '1d' },
      ReadinessFlapping: { threshold: 4, keepFiringFor: '2m', window: '10m' },

      PodCannotStart: { threshold: 180, keepFiringFor: '3m' },
      PodUnschedulable: { threshold: 600, keepFiringFor: '3m' },
      PodCreationBlocked: { threshold: 300, keepFiringFor: '3m' },
      // These two end a little sooner than the alerts that mute them, so as not to be heard then.
      PodStuckStarting: { threshold: 900, 'for': '1m', keepFiringFor: '150s' },
      PodStuckTerminating: { threshold: 300, 'for': '1m', keepFiringFor: '150s' },
      PodsEvictedOrRejected: { threshold: 5, 'for': '5m', keepFiringFor: '10m', window: '30m' },

      JobFailed: { threshold: 0, keepFiringFor: '3m' },
      BatchPodsFailing: { threshold: 3, 'for': '5m', window: '1h' },

      // The window is how much longer than `for` a pull may fail where a retry could help.
      ImagePullFailing: { threshold: 0, 'for': '3m', keepFiringFor: '3m', window: '7m' },
      ImagePullSlow: { threshold: 300, 'for': '5m', window: '1h' },
      RegistryFailing: { threshold: 3, 'for': '5m', keepFiringFor: '10m', window: '30m' },

      ExporterAbsent: { threshold: 0, 'for': '10m', severity: 'critical' },
      ExporterVanished: { threshold: 0, 'for': '15m', window: '6h' },
      ExporterBlind: { threshold: 0.5, 'for': '5m', window: '10m' },
      ExporterDroppingData: { threshold: 0, 'for': '5m', window: '30m' },
      ExporterFoldingSeries: { threshold: 0, 'for': '5m', window: '1h' },
      ExporterCannotSaveState: { threshold: 0, 'for': '5m' },
      ExporterLostState: { threshold: 0, window: '1h' },
    },
  },
}
