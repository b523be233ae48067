# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../readiness.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a workload whose pods all fail their probe is down after two minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe"}'
        values: 2x10 stale
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 0x10 stale
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="probe", pod="api-1", node="n1", image="api:2"}'
        values: _ 60+60x9 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: KubeLifecycleWorkloadDown, exp_alerts: []}
      - eval_time: 2m
        alertname: KubeLifecycleWorkloadDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: No pod of a workload is Ready.
              description: >-
                No pod of deployment shop/api is Ready. The reason is probe, in pod api-1 on node n1, with
                image api:2.
              runbook_url: docs/runbooks.md#kubelifecycleworkloaddown
      - {eval_time: 14m, alertname: KubeLifecycleWorkloadDown, exp_alerts: []}

  - name: a workload whose only pod is on a lost node is down, and is not reported a second time by node
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="node"}'
        values: 1x10
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 0x10
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="node", pod="api-1", node="n1"}'
        values: _ 60+60x9
    alert_rule_test:
      - eval_time: 2m
        alertname: KubeLifecycleWorkloadDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: No pod of a workload is Ready.
              description: >-
                No pod of deployment shop/api is Ready. The reason is node, in pod api-1 on node n1.
              runbook_url: docs/runbooks.md#kubelifecycleworkloaddown
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: a minute with no Ready pod stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe"}'
        values: 1 1 stale
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 0 0 stale
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="probe", pod="api-1", node="n1", image="api:2"}'
        values: _ 60 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: a workload that is starting for the first time is not down
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="starting"}'
        values: 3x12
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 0x12
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="starting", pod="api-1", node="n1", image="api:2"}'
        values: _ 60+60x11
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"}[12m]))'
        eval_time: 12m
        exp_samples: []
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[12m]))'
        eval_time: 12m
        exp_samples: []

  - name: a Ready pod on another node counts, with a series for each node
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe", node="n1"}'
        values: 1x4
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api", node="n1"}'
        values: 0x4
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api", node="n2"}'
        values: 1x4
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"}[4m]))'
        eval_time: 4m
        exp_samples: []

  - name: one replica that fails its readiness gate fires after five minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="gate"}'
        values: 1x10
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 2x10
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="gate", pod="api-1", node="n1"}'
        values: _ 60+60x9
    alert_rule_test:
      - {eval_time: 5m, alertname: KubeLifecyclePodNotReady, exp_alerts: []}
      - eval_time: 6m
        alertname: KubeLifecyclePodNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A pod has stopped being Ready.
              description: >-
                A pod of deployment shop/api has not been Ready for 6m 0s. The reason is gate, in pod api-1
                on node n1.
              runbook_url: docs/runbooks.md#kubelifecyclepodnotready
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: pods that take turns at being unready for a few minutes stay quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe"}'
        values: 1x12
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 20x12
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="probe", pod="api-1", node="n1", image="api:2"}'
        values: 60 120 180 240 60 120 180 240 60 120 180 240
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[12m]))'
        eval_time: 12m
        exp_samples: []

  - name: a pod that fails its probe is named, and not an older one in a crash loop
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="probe", pod="api-1"}'
        values: 400x2
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash", pod="api-2"}'
        values: 3000x2
      - series: 'kube_lifecycle_container_crash_streak{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 9x2
    alert_rule_test:
      - eval_time: 1m
        alertname: KubeLifecyclePodNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A pod has stopped being Ready.
              description: A pod of deployment shop/api has not been Ready for 6m 40s. The reason is probe, in pod api-1.
              runbook_url: docs/runbooks.md#kubelifecyclepodnotready

  - name: a pod that crashed once and never became Ready again fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash", pod="api-1", node="n1", image="api:2"}'
        values: _ 60+60x9
      - series: 'kube_lifecycle_container_crash_streak{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 1 stale
    alert_rule_test:
      - eval_time: 6m
        alertname: KubeLifecyclePodNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A pod has stopped being Ready.
              description: >-
                A pod of deployment shop/api has not been Ready for 6m 0s. The reason is crash, in pod api-1
                on node n1, with image api:2.
              runbook_url: docs/runbooks.md#kubelifecyclepodnotready

  - name: a crash loop is left to the crash alert
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash", pod="api-1", node="n1", image="api:2"}'
        values: _ 60+60x9
      - series: 'kube_lifecycle_container_crash_streak{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 1+1x10
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: a lost node gives one alert for all of its workloads
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="node", pod="api-1", node="n1"}'
        values: _ 60+60x9
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 1x10
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="web", reason="node", pod="web-1", node="n1"}'
        values: _ 59+60x9
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="web"}'
        values: 1x10
    alert_rule_test:
      - eval_time: 6m
        alertname: KubeLifecyclePodNotReady
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations:
              summary: A pod has stopped being Ready.
              description: >-
                Node n1 has not reported on its pods for at least 6m 0s. Pod shop/api-1 is not Ready. Pod
                shop/web-1 is not Ready.
              runbook_url: docs/runbooks.md#kubelifecyclepodnotready

  - name: a lost node fires although its pods are evicted just before five minutes, and ends when they go
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="node", pod="api-1", node="n1"}'
        values: _ 50+60x4 stale
      - series: 'kube_lifecycle_pod_overdue_info{namespace="shop", workload_type="deployment", workload="api", blocked_by="containers", pod="api-1", node="n1"}'
        values: _x6 1x24 stale
      - series: 'kube_lifecycle_pod_terminating_overdue_seconds{namespace="shop", workload_type="deployment", workload="api", blocked_by="containers"}'
        values: _x6 20+60x24 stale
    alert_rule_test:
      - eval_time: 7m
        alertname: KubeLifecyclePodNotReady
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations:
              summary: A pod has stopped being Ready.
              description: >-
                Node n1 has not reported on its pods for at least 6m 10s. Pod shop/api-1 cannot be stopped.
              runbook_url: docs/runbooks.md#kubelifecyclepodnotready
      - {eval_time: 34m, alertname: KubeLifecyclePodNotReady, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: [{value: 24}]

  - name: a node that came back is not blamed for a pod that is later a moment overdue
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="node", pod="api-1", node="n1"}'
        values: _ 50+60x4 stale
      - series: 'kube_lifecycle_pod_overdue_info{namespace="shop", workload_type="deployment", workload="api", blocked_by="containers", pod="api-1", node="n1"}'
        values: _x20 1 stale
      - series: 'kube_lifecycle_pod_terminating_overdue_seconds{namespace="shop", workload_type="deployment", workload="api", blocked_by="containers"}'
        values: _x20 15 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: a pod that keeps losing readiness fires, and resolves within ten minutes of the last loss
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_readiness_losses_total{namespace="shop", workload_type="deployment", workload="api", reason="probe"}'
        values: 0 0 3+1x18 21x20
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe"}'
        values: 1 stale 1 stale
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api"}'
        values: 2 stale 2 stale
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="probe", pod="api-1", node="n1", image="api:2"}'
        values: _ _ 35 stale
    alert_rule_test:
      - {eval_time: 4m, alertname: KubeLifecycleReadinessFlapping, exp_alerts: []}
      - eval_time: 6m
        alertname: KubeLifecycleReadinessFlapping
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: A workload's pods keep losing readiness.
              description: >-
                Pods of deployment shop/api lost readiness to their probe in 5 of the last 10 minutes. One
                of them is pod api-1 on node n1, with image api:2.
              runbook_url: docs/runbooks.md#kubelifecyclereadinessflapping
      - {eval_time: 30m, alertname: KubeLifecycleReadinessFlapping, exp_alerts: []}

  - name: fifty replicas that lose readiness at one moment are not flapping
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_readiness_losses_total{namespace="shop", workload_type="deployment", workload="api", reason="probe"}'
        values: 0 0 50x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleReadinessFlapping", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: ten replicas that lose readiness once each, in turn, are not flapping, with two exporters too
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_readiness_losses_total{namespace="shop", workload_type="deployment", workload="api", reason="probe", exporter_replica="0"}'
        values: 0 0 1+1x9 10x10
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe", exporter_replica="0"}'
        values: 1x10 stale
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api", exporter_replica="0"}'
        values: 9x10 stale
      - series: 'kube_lifecycle_pod_readiness_losses_total{namespace="shop", workload_type="deployment", workload="api", reason="probe", exporter_replica="1"}'
        values: 0 0 1+1x9 10x10
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="probe", exporter_replica="1"}'
        values: 1x10 stale
      - series: 'kube_lifecycle_pods_ready{namespace="shop", workload_type="deployment", workload="api", exporter_replica="1"}'
        values: 9x10 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleReadinessFlapping", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: losses to crashes are not flapping
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_readiness_losses_total{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleReadinessFlapping", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []
