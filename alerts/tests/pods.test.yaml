# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../pods.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a CronJob whose pods fail or time out fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="failed"}'
        values: 0x59 2x20
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="deadline"}'
        values: 0x59 1x20
    alert_rule_test:
      - {eval_time: 62m, alertname: KubeLifecycleBatchPodsFailing, exp_alerts: []}
      - eval_time: 66m
        alertname: KubeLifecycleBatchPodsFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: cronjob, workload: report}
            exp_annotations:
              summary: Pods that should run to completion are failing.
              description: >-
                About 3 pods of cronjob shop/report failed in an hour, at least a quarter of those that
                finished.
              runbook_url: docs/runbooks.md#kubelifecyclebatchpodsfailing

  - name: a CronJob that fails every 25 minutes does not flap
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="failed"}'
        values: 0 0 1x24 2x24 3x24 4x24 5x24 6x24 7x24 8x24 9x24
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleBatchPodsFailing", alertstate="firing"}[144m]))'
        eval_time: 200m30s
        exp_samples: [{value: 144}]

  - name: a workload named by a label fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="label", workload="report", outcome="failed"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleBatchPodsFailing", alertstate="firing"}[12m]))'
        eval_time: 20m30s
        exp_samples: [{value: 12}]

  - name: a Job that passes on its third try stays quiet, with two replicas too
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="failed", exporter_replica="0"}'
        values: 0 0 2x30
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="failed", exporter_replica="1"}'
        values: 0 0 2x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleBatchPodsFailing", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: a few failures among many successes stay quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="failed"}'
        values: 0 0 1+1x30
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="cronjob", workload="report", outcome="succeeded"}'
        values: 0 0 20+20x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleBatchPodsFailing", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: a Deployment is not a batch
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_pod_outcomes_total{namespace="shop", workload_type="deployment", workload="api", outcome="failed"}'
        values: 0 0 9x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleBatchPodsFailing", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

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
                Kubelets evicted about 6 pods of deployment shop/api in 30 minutes.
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
