# A route and inhibitions to merge into your Alertmanager configuration.
# The receivers send nothing until you give them an integration.
route:
  receiver: default
  routes:
    - matchers: ['alertname =~ "KubeLifecycle.*"']
      receiver: workload-owners
      group_by: [cluster, namespace, workload_type, workload]
      # Long enough for an alert to be muted by a cause that another rule group reports.
      group_wait: 1m
      routes:
        - matchers: ['severity = "info"']
          receiver: discard
        - matchers: ['alertname =~ "KubeLifecycle(Exporter|Registry).*"']
          receiver: cluster-operators
          group_by: [cluster, alertname]

# The cause mutes its symptoms.
inhibit_rules:
  - source_matchers: ['alertname = "KubeLifecycleContainerOOMKilled"']
    target_matchers: ['alertname = "KubeLifecycleContainerCrashing"']
    equal: [cluster, namespace, workload_type, workload]

  # Neither a crash nor a pull explains a pod that has no node.
  - source_matchers: ['alertname =~ "KubeLifecycle(ContainerCrashing|ImagePullFailing)"']
    target_matchers: ['alertname = "KubeLifecyclePodStuckStarting"', 'phase != "scheduling"']
    equal: [cluster, namespace, workload_type, workload]

  - source_matchers: ['alertname = "KubeLifecycleExporterAbsent"']
    target_matchers: ['alertname = "KubeLifecycleExporterVanished"']

receivers:
  - name: default
  - name: workload-owners
  - name: cluster-operators
  - name: discard
