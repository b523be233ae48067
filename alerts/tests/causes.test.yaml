# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../causes.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a node is lost for five minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_node_lost_seconds{node="n1"}'
        values: 0+60x9
    alert_rule_test:
      - {eval_time: 5m, alertname: KubeLifecycleNodeLost, exp_alerts: []}
      - eval_time: 6m
        alertname: KubeLifecycleNodeLost
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, shared_cause: node}
            exp_annotations:
              summary: A node has stopped working under its pods.
              description: >-
                Node n1 was lost or rebooted at least 6m 0s ago, and its pods are not back. Run:
                kube-lifecycle-exporter why node/n1

  - name: it fires sooner with a workload that is down for it, and stays one alert
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_node_lost_seconds{node="n1"}'
        values: 0+60x9
      - series: 'kube_lifecycle_shared_cause_down_seconds{shared_cause="node", subject="n1"}'
        values: 0+60x9
    alert_rule_test:
      - {eval_time: 1m, alertname: KubeLifecycleNodeLost, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleNodeLost", alertstate="firing"}[9m]))'
        eval_time: 9m
        exp_samples: [{value: 8}]

  - name: a third reboot in an hour fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_node_reboots_total{node="n1"}'
        values: 0x9 1x9 2x9 3x9
    alert_rule_test:
      - {eval_time: 29m, alertname: KubeLifecycleNodeRebooting, exp_alerts: []}
      - eval_time: 31m
        alertname: KubeLifecycleNodeRebooting
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, shared_cause: node}
            exp_annotations:
              summary: A node keeps rebooting.
              description: >-
                Node n1 rebooted about 3 times in the last hour. Run: kube-lifecycle-exporter why node/n1

  - name: a registry fires with its first lasting victim
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_shared_cause_workloads{shared_cause="registry", subject="registry.example"}'
        values: 3x5
      - series: 'kube_lifecycle_shared_cause_lasting_workloads{shared_cause="registry", subject="registry.example"}'
        values: 0 0 0 1x2
    alert_rule_test:
      - {eval_time: 2m, alertname: KubeLifecycleRegistryFailing, exp_alerts: []}
      - eval_time: 3m
        alertname: KubeLifecycleRegistryFailing
        exp_alerts:
          - exp_labels: {severity: warning, registry: registry.example, shared_cause: registry}
            exp_annotations:
              summary: Several workloads cannot pull from one registry.
              description: >-
                3 workloads are waiting for images after failing to pull from registry.example. Run:
                kube-lifecycle-exporter status -A
      - {eval_time: 3m, alertname: KubeLifecycleManyWorkloadsFailing, exp_alerts: []}

  - name: a full cluster is quiet while an autoscaler may help, and then names the resource
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_shared_cause_workloads{shared_cause="capacity", subject="cpu"}'
        values: 40x12
      - series: 'kube_lifecycle_shared_cause_lasting_workloads{shared_cause="capacity", subject="cpu"}'
        values: 0x9 40x2
    alert_rule_test:
      - {eval_time: 9m, alertname: KubeLifecycleManyWorkloadsFailing, exp_alerts: []}
      - eval_time: 10m
        alertname: KubeLifecycleManyWorkloadsFailing
        exp_alerts:
          - exp_labels: {severity: warning, shared_cause: capacity, subject: cpu}
            exp_annotations:
              summary: Many workloads fail for one cause.
              description: >-
                40 workloads find no node with room, for lack of cpu. Run: kube-lifecycle-exporter status -A

  - name: a fourth wave of victims fires until two hours after the storm, or until the next one begins
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_shared_cause_waves{shared_cause="registry", subject="a.example"}'
        values: 3x4 4x4 stale
      - series: 'kube_lifecycle_shared_cause_waves{shared_cause="registry", subject="b.example"}'
        values: _x60 1x5
    alert_rule_test:
      - {eval_time: 4m, alertname: KubeLifecycleVictimsKeepChanging, exp_alerts: []}
      - eval_time: 59m
        alertname: KubeLifecycleVictimsKeepChanging
        exp_alerts:
          - exp_labels: {severity: info, shared_cause: registry}
            exp_annotations:
              summary: A shared cause has been told often enough.
              description: >-
                The victims of the shared cause registry have changed 4 times. Run: kube-lifecycle-exporter status -A
      - {eval_time: 61m, alertname: KubeLifecycleVictimsKeepChanging, exp_alerts: []}
