{
  _config+:: {
    // Label matchers that every query gets, such as 'job="kube-lifecycle-exporter"'.
    selector: '',

    // The label that tells clusters apart. Your series need not have it.
    clusterLabel: 'cluster',

    // The label with a workload's namespace, for the alerts: 'exported_namespace' where the scraper renames it.
    namespaceLabel: 'namespace',

    // The label that tells the exporter's replicas apart.
    replicaLabel: 'exporter_replica',

    // More labels for workload alerts to keep, such as ['label_team'] with `--pod-labels team`.
    keepLabels: [],

    // Grafana's address, such as 'https://grafana.example.com'. Alerts then carry a dashboard_url.
    grafanaUrl: '',

    // The address of your copy of docs/runbooks.md. Alerts then carry a runbook_url.
    runbookUrl: '',

    // False leaves keep_firing_for out of every rule, for a rule evaluator that lacks it.
    keepFiringFor: true,

    // By each alert's name, less its KubeLifecycle prefix. docs/alerts.md says what each threshold
    // is compared with. Each alert also takes `severity`, which is otherwise 'warning', and
    // `enabled: false`. A duration is a whole number of s, m, h or d.
    //
    // keepFiringFor carries an alert from one failing pod to the next. Those that WorkloadDown mutes
    // end a little sooner than it does, so as not to be heard then.
    alerts: {
      WorkloadDown: { threshold: 0, 'for': '2m', keepFiringFor: '3m' },

      NodeLost: { threshold: 300, keepFiringFor: '3m' },
      NodeRebooting: { threshold: 3, window: '1h' },
      RegistryFailing: { threshold: 3, keepFiringFor: '3m' },
      ManyWorkloadsFailing: { threshold: 0, keepFiringFor: '3m' },
      // The window outlasts the victims' alerts about the past.
      VictimsKeepChanging: { threshold: 3, window: '2h', severity: 'info' },

      ContainerOOMKilled: { threshold: 0, window: '1h' },
      ContainerCrashing: { threshold: 3, 'for': '3m', keepFiringFor: '2m' },
      ContainerKilledAfterGrace: { threshold: 0, window: '30m', severity: 'info' },

      PodNotReady: { threshold: 300, keepFiringFor: '2m' },
      RolloutStalled: { threshold: 0, keepFiringFor: '2m' },
      ReadinessFlapping: { threshold: 4, keepFiringFor: '2m', window: '10m' },

      PodCannotStart: { threshold: 180, keepFiringFor: '2m' },
      PodUnschedulable: { threshold: 600, keepFiringFor: '2m' },
      PodCreationBlocked: { threshold: 300, keepFiringFor: '2m' },
      PodStuckStarting: { threshold: 900, keepFiringFor: '2m' },
      PodStuckTerminating: { threshold: 300, keepFiringFor: '2m' },

      PodsEvictedOrRejected: { threshold: 5, 'for': '5m', keepFiringFor: '10m', window: '30m' },
      PodsDisrupted: { threshold: 5, keepFiringFor: '10m', window: '30m' },

      JobFailed: { threshold: 0, 'for': '1m', keepFiringFor: '3m' },
      BatchPodsFailing: { threshold: 3, 'for': '5m', window: '1h' },

      // The window is how much longer than `for` a pull may fail where a retry could help.
      ImagePullFailing: { threshold: 0, 'for': '3m', keepFiringFor: '2m', window: '7m' },
      ImagePullSlow: { threshold: 300, 'for': '5m', window: '1h' },

      ExporterAbsent: { threshold: 0, 'for': '10m', severity: 'critical' },
      // The window is also the longest that other alerts wait for a missing exporter.
      ExporterVanished: { threshold: 0, 'for': '15m', window: '6h' },
      ExporterBlind: { threshold: 0.5, 'for': '5m', window: '10m' },
      ExporterDroppingData: { threshold: 0, 'for': '5m', window: '30m' },
      ExporterFoldingSeries: { threshold: 0, 'for': '5m', window: '1h' },
      ExporterCannotSaveState: { threshold: 0, 'for': '5m' },
      ExporterLostState: { threshold: 0, window: '1h' },
    },
  },
}
