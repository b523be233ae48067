# A route and inhibitions to merge into your Alertmanager configuration, so that one incident gives
# one notification. The receivers send nothing until you give them an integration.
route:
  receiver: default
  routes:
    - matchers: ['alertname =~ "KubeLifecycle.*"']
      receiver: workload-owners
      group_by: [cluster, namespace, workload_type, workload]
      # Long enough for the alerts of several rule groups to arrive in one message.
      group_wait: 1m
      # An outage that follows a lesser alert waits this long at most.
      group_interval: 2m
      routes:
        - matchers: ['severity = "info"']
          receiver: discard
        # To give each team one message about a shared cause as well, keep label_team and remove "#|".
        #| - matchers: ['shared_cause != ""', 'label_team != ""']
        #|   group_by: [cluster, shared_cause, label_team]
        #|   group_wait: 2m
        #|   group_interval: 30m
        #|   continue: true
        # A shared cause and all of its victims, in one message.
        - matchers: ['shared_cause != ""']
          receiver: cluster-operators
          group_by: [cluster, shared_cause]
          group_interval: 5m
        - matchers: ['alertname =~ "KubeLifecycleExporter.*"']
          receiver: cluster-operators
          group_by: [cluster, alertname]
        # A slow registry makes every workload's pulls slow.
        - matchers: ['alertname = "KubeLifecycleImagePullSlow"']
          group_by: [cluster, registry]
          group_interval: 1h
        # A Job with the default backoffLimit gives up after about 11 minutes. This waits for that,
        # so that JobFailed alone is heard.
        - matchers: ['alertname = "KubeLifecycleBatchPodsFailing"', 'workload_type =~ "job|cronjob"']
          group_wait: 10m

# Each keeps a second message from saying what the first said. Nothing mutes WorkloadDown.
inhibit_rules:
  # Its description gives the reason.
  - source_matchers: ['alertname = "KubeLifecycleWorkloadDown"']
    target_matchers: ['alertname =~ "KubeLifecycle(ContainerCrashing|ImagePullFailing|ReadinessFlapping|RolloutStalled|Pod.*)"']
    equal: [cluster, namespace, workload_type, workload, shared_cause]

  # After three messages about a shared cause, only an outage is still news. The count begins anew every 4 hours.
  - source_matchers: ['alertname = "KubeLifecycleVictimsKeepChanging"']
    target_matchers: ['alertname =~ "KubeLifecycle.*"', 'alertname != "KubeLifecycleWorkloadDown"', 'workload != ""']
    equal: [cluster, shared_cause]

  # A container that hangs fails its readiness probe before its liveness probe kills it.
  - source_matchers: ['alertname =~ "KubeLifecycle(ContainerCrashing|RolloutStalled)"']
    target_matchers: ['alertname =~ "KubeLifecycle(ReadinessFlapping|PodStuckStarting)"']
    equal: [cluster, namespace, workload_type, workload]

  - source_matchers: ['alertname = "KubeLifecycleJobFailed"']
    target_matchers: ['alertname = "KubeLifecycleBatchPodsFailing"']
    equal: [cluster, namespace, workload_type, workload]

  - source_matchers: ['alertname = "KubeLifecycleExporterAbsent"']
    target_matchers: ['alertname = "KubeLifecycleExporterVanished"']

receivers:
  - name: default
  - name: workload-owners
  - name: cluster-operators
  - name: discard
