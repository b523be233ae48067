# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../pods.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a missing Secret fires after three minutes, and resolves after the fix
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="config", pod="api-1", node="n1", image="api:2"}'
        values: _ 60+60x9 stale
    alert_rule_test:
      - {eval_time: 3m, alertname: KubeLifecyclePodCannotStart, exp_alerts: []}
      - eval_time: 4m
        alertname: KubeLifecyclePodCannotStart
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A pod has a node, but cannot start there.
              description: >-
                A pod of deployment shop/api has been unable to start for 4m 0s. The reason is config, in
                pod api-1 on node n1, with image api:2.
              runbook_url: docs/runbooks.md#kubelifecyclepodcannotstart
      - {eval_time: 14m, alertname: KubeLifecyclePodCannotStart, exp_alerts: []}

  - name: a pod that was stuck before the first scrape fires at once
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="sandbox", pod="api-1", node="n1"}'
        values: 3600+60x5
    alert_rule_test:
      - eval_time: 0m
        alertname: KubeLifecyclePodCannotStart
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A pod has a node, but cannot start there.
              description: >-
                A pod of deployment shop/api has been unable to start for 1h 0m 0s. The reason is sandbox,
                in pod api-1 on node n1.
              runbook_url: docs/runbooks.md#kubelifecyclepodcannotstart

  - name: a volume that mounts after two minutes stays quiet, with two replicas too
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="mount", pod="api-1", node="n1", exporter_replica="0"}'
        values: _ 60 120 stale
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="mount", pod="api-1", node="n1", exporter_replica="1"}'
        values: _ 60 120 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodCannotStart", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: a pod that fits nowhere fires after ten minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="resources", pod="api-1"}'
        values: _ 60+60x15
    alert_rule_test:
      - {eval_time: 10m, alertname: KubeLifecyclePodUnschedulable, exp_alerts: []}
      - eval_time: 11m
        alertname: KubeLifecyclePodUnschedulable
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A pod fits on no node.
              description: >-
                A pod of deployment shop/api has had no node for 11m 0s. The reason is resources, in pod
                api-1.
              runbook_url: docs/runbooks.md#kubelifecyclepodunschedulable

  - name: a pod that waits for an autoscaler, or behind a scheduling gate, is not unschedulable
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="placement", pod="api-1"}'
        values: _ 60+60x7 stale
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="gated", pod="api-2"}'
        values: _ 60+60x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodUnschedulable", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: a quota that refuses every pod fires after five minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_creation_blocked_seconds{namespace="shop", workload_type="deployment", workload="api", reason="quota"}'
        values: 0+60x10 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: KubeLifecyclePodCreationBlocked, exp_alerts: []}
      - eval_time: 6m
        alertname: KubeLifecyclePodCreationBlocked
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A controller cannot create its pods.
              description: >-
                The controller of deployment shop/api has been unable to create a pod for 6m 0s. It is
                refused for the reason quota.
              runbook_url: docs/runbooks.md#kubelifecyclepodcreationblocked
      - {eval_time: 14m, alertname: KubeLifecyclePodCreationBlocked, exp_alerts: []}

  - name: a quota that holds up a rollout for two minutes stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_creation_blocked_seconds{namespace="shop", workload_type="deployment", workload="api", reason="quota"}'
        values: 0 60 120 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodCreationBlocked", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: a pod that never passes its probe is named, and not the older one that has no node
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_startup_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", phase="readiness"}'
        values: 0+60x20
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="starting", pod="api-1", node="n1"}'
        values: 0+60x20
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="resources", pod="api-2"}'
        values: 500+60x20
    alert_rule_test:
      - eval_time: 17m
        alertname: KubeLifecyclePodStuckStarting
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, phase: readiness}
            exp_annotations:
              summary: A pod has not become ready.
              description: >-
                A pod of deployment shop/api is in the readiness phase 17m 0s after it was created. The
                reason is starting, in pod api-1 on node n1.
              runbook_url: docs/runbooks.md#kubelifecyclepodstuckstarting

  - name: a held pod is named with its finalizer, and a lost node has no part in that
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_terminating_overdue_seconds{namespace="shop", workload_type="deployment", workload="api", blocked_by="finalizer"}'
        values: 0+60x10
      - series: 'kube_lifecycle_pod_overdue_info{namespace="shop", workload_type="deployment", workload="api", blocked_by="finalizer", finalizer="example.com/hold", pod="api-1", node="n1"}'
        values: 1x10
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="node", pod="api-1", node="n1"}'
        values: 100 stale
    alert_rule_test:
      - eval_time: 7m
        alertname: KubeLifecyclePodStuckTerminating
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, blocked_by: finalizer}
            exp_annotations:
              summary: A deleted pod has not gone away.
              description: >-
                A pod of deployment shop/api is 7m 0s past its deletion deadline, blocked by its finalizer.
                It is pod api-1 on node n1, with the finalizer example.com/hold.
              runbook_url: docs/runbooks.md#kubelifecyclepodstuckterminating

  - name: a pod that a lost node cannot stop has that node as a label
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_terminating_overdue_seconds{namespace="shop", workload_type="deployment", workload="api", blocked_by="containers"}'
        values: _ 60+60x9
      - series: 'kube_lifecycle_pod_overdue_info{namespace="shop", workload_type="deployment", workload="api", blocked_by="containers", pod="api-1", node="n1"}'
        values: _ 1x9
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="node", pod="api-1", node="n1"}'
        values: 290 stale
    alert_rule_test:
      - eval_time: 7m
        alertname: KubeLifecyclePodStuckTerminating
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, blocked_by: containers, node: n1}
            exp_annotations:
              summary: A deleted pod has not gone away.
              description: >-
                A pod of deployment shop/api is 7m 0s past its deletion deadline, blocked by its containers.
                It is pod api-1 on node n1.
              runbook_url: docs/runbooks.md#kubelifecyclepodstuckterminating

  - name: a pod with no node fires after 15 minutes and holds while the exporter restarts
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_startup_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", phase="scheduling"}'
        values: 0+60x20 stale _ _ 1440+60x10 stale
    alert_rule_test:
      - {eval_time: 15m, alertname: KubeLifecyclePodStuckStarting, exp_alerts: []}
      - eval_time: 20m
        alertname: KubeLifecyclePodStuckStarting
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, phase: scheduling}
            exp_annotations:
              summary: A pod has not become ready.
              description: >-
                A pod of deployment shop/api is in the scheduling phase 20m 0s after it was created.
              runbook_url: docs/runbooks.md#kubelifecyclepodstuckstarting
      - {eval_time: 42m, alertname: KubeLifecyclePodStuckStarting, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodStuckStarting", alertstate="firing"}[18m]))'
        eval_time: 34m30s
        exp_samples: [{value: 18}]

  - name: a pod that takes ten minutes stays quiet, with two replicas too
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_startup_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", phase="readiness", exporter_replica="0"}'
        values: 0+60x10 stale
      - series: 'kube_lifecycle_pod_startup_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", phase="readiness", exporter_replica="1"}'
        values: 0+60x10 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodStuckStarting", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: a finalizer that holds a pod fires, and holds while the exporter restarts
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_terminating_overdue_seconds{namespace="shop", workload_type="deployment", workload="api", blocked_by="finalizer"}'
        values: 0+60x10 stale _ _ 840+60x10 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: KubeLifecyclePodStuckTerminating
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, blocked_by: finalizer}
            exp_annotations:
              summary: A deleted pod has not gone away.
              description: >-
                A pod of deployment shop/api is 10m 0s past its deletion deadline, blocked by its
                finalizer.
              runbook_url: docs/runbooks.md#kubelifecyclepodstuckterminating
      - {eval_time: 32m, alertname: KubeLifecyclePodStuckTerminating, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodStuckTerminating", alertstate="firing"}[18m]))'
        eval_time: 24m30s
        exp_samples: [{value: 18}]

  - name: a pod that is two minutes late stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_terminating_overdue_seconds{namespace="shop", workload_type="deployment", workload="api", blocked_by="kubelet"}'
        values: 0 60 120 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodStuckTerminating", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: evictions in numbers fire
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="evicted"}'
        values: 0x29 6x50
    alert_rule_test:
      - eval_time: 36m
        alertname: KubeLifecyclePodsEvictedOrRejected
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, outcome: evicted}
            exp_annotations:
              summary: Kubelets are evicting or rejecting a workload's pods.
              description: >-
                Kubelets evicted about 6 pods of deployment shop/api in the last 30 minutes.
              runbook_url: docs/runbooks.md#kubelifecyclepodsevictedorrejected
      - {eval_time: 75m, alertname: KubeLifecyclePodsEvictedOrRejected, exp_alerts: []}

  - name: a wave of evictions every 35 minutes does not flap
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="evicted"}'
        values: 0 0 6x34 12x34 18x34
    alert_rule_test:
      - {eval_time: 6m, alertname: KubeLifecyclePodsEvictedOrRejected, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodsEvictedOrRejected", alertstate="firing"}[94m]))'
        eval_time: 100m30s
        exp_samples: [{value: 94}]

  - name: rejections in numbers fire
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="rejected"}'
        values: 0 0 10+10x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodsEvictedOrRejected", alertstate="firing"}[14m]))'
        eval_time: 20m30s
        exp_samples: [{value: 14}]

  - name: three evictions stay quiet, with two replicas too
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="evicted", exporter_replica="0"}'
        values: 0 0 3x30
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="evicted", exporter_replica="1"}'
        values: 0 0 3x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodsEvictedOrRejected", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: the latest eviction is named with its resource
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="evicted"}'
        values: 0x29 6x10
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="evicted", exit_code="137", detail="memory", pod="api-1", node="n1", image="api:2"}'
        values: _x30 1790x10
    alert_rule_test:
      - eval_time: 36m
        alertname: KubeLifecyclePodsEvictedOrRejected
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, outcome: evicted}
            exp_annotations:
              summary: Kubelets are evicting or rejecting a workload's pods.
              description: >-
                Kubelets evicted about 6 pods of deployment shop/api in the last 30 minutes. The latest was
                pod api-1 on node n1 (memory).
              runbook_url: docs/runbooks.md#kubelifecyclepodsevictedorrejected

  - name: five node reboots do not evict a DaemonSet's pods
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="daemonset", workload="agent", outcome="node"}'
        values: 0 0 1+1x4 5x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodsEvictedOrRejected", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []
