# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../containers.rules.yaml]
evaluation_interval: 1m
tests:
  - name: the first OOM kill fires on the first scrape, stays through the hold, and ends after an hour
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cluster="eu"}'
        values: _x5 0 0 1x80
    alert_rule_test:
      - {eval_time: 4m, alertname: KubeLifecycleContainerOOMKilled, exp_alerts: []}
      - eval_time: 5m
        alertname: KubeLifecycleContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container was killed for running out of memory.
              description: >-
                Container app of deployment shop/api was OOM-killed in the last hour.
              runbook_url: docs/runbooks.md#kubelifecyclecontaineroomkilled
      - {eval_time: 68m, alertname: KubeLifecycleContainerOOMKilled, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[60m]))'
        eval_time: 64m30s
        exp_samples: [{value: 60}]

  - name: an OOM kill from before Prometheus first looked is not news
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 4x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: two replicas give one OOM alert, which outlives the restart of both
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="0"}'
        values: 0 0 1x8 stale
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="1"}'
        values: 0 0 1x10 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[55m]))'
        eval_time: 55m30s
        exp_samples: [{value: 55}]

  - name: a debug container fires nothing
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="ephemeral"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="ephemeral", cause="error"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="ephemeral"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{severity!="info", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: a crash loop fires within minutes and holds through five-minute back-offs
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error"}'
        values: 0 0 4 5 5 6x5 7x5 8x5 9x5 10x5 11x5 12x5 13x5 14x5 15x5 16x5 17x5 18x5 19x5 20x5 21x5 22x5 23x5 24x5 25x5
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 4 5 5 6x5 7x5 8x5 9x5 10x5 11x5 12x5 13x5 14x5 15x5 16x5 17x5 18x5 19x5 20x5 21x5 22x5 23x5 24x5 25x5
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[117m]))'
        eval_time: 120m30s
        exp_samples: [{value: 117}]

  - name: a crash loop resolves about 35 minutes after its last restart
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error"}'
        values: 0 0 4 5 6x70
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 4 5 6x70
    alert_rule_test:
      - {eval_time: 40m, alertname: KubeLifecycleContainerCrashing, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[33m]))'
        eval_time: 36m30s
        exp_samples: [{value: 33}]

  - name: a container that crashes every 25 minutes fires without flapping
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error"}'
        values: 0 0 1x24 2x24 3x24 4x24 5x24 6x24 7x24 8x24 9x24
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 1x24 2x24 3x24 4x24 5x24 6x24 7x24 8x24 9x24
    alert_rule_test:
      - {eval_time: 50m, alertname: KubeLifecycleContainerCrashing, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[167m]))'
        eval_time: 220m30s
        exp_samples: [{value: 167}]

  - name: two crashes stay quiet, though increase() extrapolates them
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error"}'
        values: 0 0 2x70
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 2x70
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[70m]))'
        eval_time: 70m
        exp_samples: []

  - name: a loop that exits 0 fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="completed"}'
        values: 0x59 1+1x4 5x10
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0x59 1+1x4 5x10
    alert_rule_test:
      - eval_time: 70m
        alertname: KubeLifecycleContainerCrashing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container keeps exiting and being restarted.
              description: >-
                Container app of deployment shop/api crashed about 5 times in an hour.
              runbook_url: docs/runbooks.md#kubelifecyclecontainercrashing

  - name: a loop that exits 0 every 25 minutes does not flap
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="completed"}'
        values: 0 0 1x24 2x24 3x24 4x24 5x24 6x24 7x24 8x24 9x24
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 1x24 2x24 3x24 4x24 5x24 6x24 7x24 8x24 9x24
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[167m]))'
        eval_time: 220m30s
        exp_samples: [{value: 167}]

  - name: a Job whose pods a reboot restarts, and which then completes, stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="cronjob", workload="report", container="app", container_type="regular", cause="node"}'
        values: 0 0 4x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="cronjob", workload="report", container="app", container_type="regular"}'
        values: 0 0 4x20
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="cronjob", workload="report", container="app", container_type="regular", cause="completed"}'
        values: _x5 0 0 4x13
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: an init container that fails fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", cause="error", container_type="init"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="init"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[15m]))'
        eval_time: 20m30s
        exp_samples: [{value: 15}]

  - name: a container that cannot start fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="start_error"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[15m]))'
        eval_time: 20m30s
        exp_samples: [{value: 15}]

  - name: probe kills fire
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="probe"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[15m]))'
        eval_time: 20m30s
        exp_samples: [{value: 15}]

  - name: a Job that restarts on failure fires
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="cronjob", workload="report", container="app", container_type="regular", cause="error"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="cronjob", workload="report", container="app", container_type="regular"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[15m]))'
        eval_time: 20m30s
        exp_samples: [{value: 15}]

  - name: one clean exit does not hide a crash loop
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error"}'
        values: 0 0 1+1x30
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="completed"}'
        values: 0 0 1x30
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 2+1x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[25m]))'
        eval_time: 30m30s
        exp_samples: [{value: 25}]

  - name: crashes add up across pods and nodes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", node="a"}'
        values: 0 0 1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", node="a"}'
        values: 0 0 1x20
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", node="b"}'
        values: 0 0 1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", node="b"}'
        values: 0 0 1x20
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", node="c"}'
        values: 0 0 1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", node="c"}'
        values: 0 0 1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[17m]))'
        eval_time: 20m30s
        exp_samples: [{value: 17}]

  - name: two replicas that see the same two crashes stay quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", exporter_replica="0"}'
        values: 0 0 2x30
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="0"}'
        values: 0 0 2x30
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", exporter_replica="1"}'
        values: 0 0 2x30
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="1"}'
        values: 0 0 2x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: crashes add up across a replica's restart at a new address
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", exporter_replica="0", instance="old"}'
        values: 0x50 2x5 stale
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="0", instance="old"}'
        values: 0x50 2x5 stale
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", exporter_replica="0", instance="new"}'
        values: _x58 0x10 2x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="0", instance="new"}'
        values: _x58 0x10 2x20
    alert_rule_test:
      - {eval_time: 68m, alertname: KubeLifecycleContainerCrashing, exp_alerts: []}
      - eval_time: 80m
        alertname: KubeLifecycleContainerCrashing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container keeps exiting and being restarted.
              description: >-
                Container app of deployment shop/api crashed about 4 times in an hour.
              runbook_url: docs/runbooks.md#kubelifecyclecontainercrashing

  - name: a replica's counters going back to 0 are not crashes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error"}'
        values: 40x20 stale _ 0 0 1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 40x20 stale _ 0 0 1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[40m]))'
        eval_time: 40m
        exp_samples: []

  - name: pods that fail without restarting are left to the batch alert
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="cronjob", workload="report", container="app", container_type="regular", cause="error"}'
        values: 0 0 1+1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: one retry among many successful runs stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="pytorchjob", workload="report", container="app", container_type="regular", cause="completed"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="pytorchjob", workload="report", container="app", container_type="regular", cause="error"}'
        values: 0 0 1x20
      - series: 'kube_lifecycle_container_restarts_total{namespace="shop", workload_type="pytorchjob", workload="report", container="app", container_type="regular"}'
        values: 0 0 1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: a kill at the end of the grace period is information
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="grace_expired"}'
        values: 0 0 1x40
    alert_rule_test:
      - eval_time: 2m
        alertname: KubeLifecycleContainerKilledAfterGrace
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container did not stop within its grace period.
              description: >-
                Container app of deployment shop/api was still running when its grace period ended, and
                got SIGKILL.
              runbook_url: docs/runbooks.md#kubelifecyclecontainerkilledaftergrace
      - {eval_time: 35m, alertname: KubeLifecycleContainerKilledAfterGrace, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{severity!="info", alertstate="firing"}[40m]))'
        eval_time: 40m
        exp_samples: []

  - name: a clean shutdown is not
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_exits_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="shutdown"}'
        values: 0 0 5x10
    alert_rule_test:
      - {eval_time: 5m, alertname: KubeLifecycleContainerKilledAfterGrace, exp_alerts: []}
