# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../containers.rules.yaml]
evaluation_interval: 1m
tests:
  - name: the first OOM kill fires on the first scrape, while its counter is held, and ends after an hour
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2", cluster="eu"}'
        values: _x5 290x80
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
                Container app of deployment shop/api was OOM-killed in the last hour. The latest kill was in
                pod api-1 on node n1, with image api:2. Run: kube-lifecycle-exporter why deployment/api -n
                shop
      - {eval_time: 68m, alertname: KubeLifecycleContainerOOMKilled, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[64m]))'
        eval_time: 64m
        exp_samples: [{value: 60}]

  - name: a killed worker fires with its pod and its limit, though its container never ends
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", pod="api-1", node="n1", image="api:2"}'
        values: _x5 290x80
      - series: 'kube_lifecycle_container_process_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: _x5 0 0 5x80
      - series: 'kube_lifecycle_container_oom_memory_limit_bytes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: _x5 67108864x80
    alert_rule_test:
      - eval_time: 5m
        alertname: KubeLifecycleContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container was killed for running out of memory.
              description: >-
                Container app of deployment shop/api was OOM-killed in the last hour. The latest kill was in
                pod api-1 on node n1, with image api:2. Its memory limit was 64MiB. A process in it was killed,
                which need not have restarted it. Run: kube-lifecycle-exporter why deployment/api -n shop
      - {eval_time: 68m, alertname: KubeLifecycleContainerOOMKilled, exp_alerts: []}

  - name: a kill that the agent sees before the exit is one alert, from first to last
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", pod="api-1", node="n1", image="api:2"}'
        values: _x5 290x80
      - series: 'kube_lifecycle_container_process_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: _x5 0 0 1x80
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2"}'
        values: _x6 290x80
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: _x6 0 1x80
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[64m]))'
        eval_time: 64m
        exp_samples: [{value: 60}]

  - name: an OOM kill gives the limit, and keeps the shared cause of its storm for its hour
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", pod="api-1", node="n1", image="api:2"}'
        values: 0x59
      - series: 'kube_lifecycle_container_oom_memory_limit_bytes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 67108864x59
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash", shared_cause="widespread"}'
        values: _ _ 0 60 stale
    alert_rule_test:
      - eval_time: 1m
        alertname: KubeLifecycleContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container was killed for running out of memory.
              description: >-
                Container app of deployment shop/api was OOM-killed in the last hour. The latest kill was in
                pod api-1 on node n1, with image api:2. Its memory limit was 64MiB. Run:
                kube-lifecycle-exporter why deployment/api -n shop
      - eval_time: 59m
        alertname: KubeLifecycleContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app, shared_cause: widespread}
            exp_annotations:
              summary: A container was killed for running out of memory.
              description: >-
                Container app of deployment shop/api was OOM-killed in the last hour. It has the shared cause
                widespread. Run: kube-lifecycle-exporter why deployment/api -n shop

  - name: an OOM kill lasts its hour and keeps its pod, though a restarted exporter knows nothing of it
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2"}'
        values: _x5 290 stale
    alert_rule_test:
      - eval_time: 64m
        alertname: KubeLifecycleContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container was killed for running out of memory.
              description: >-
                Container app of deployment shop/api was OOM-killed in the last hour. The latest kill was in
                pod api-1 on node n1, with image api:2. Run: kube-lifecycle-exporter why deployment/api -n
                shop
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[80m]))'
        eval_time: 80m
        exp_samples: [{value: 60}]

  - name: an OOM kill from over an hour before Prometheus first looked is not news
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2"}'
        values: -4000x30
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 4x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: two replicas give one OOM alert
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2", exporter_replica="0"}'
        values: _x5 290x80
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2", exporter_replica="1"}'
        values: _x5 290x80
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[80m]))'
        eval_time: 80m
        exp_samples: [{value: 60}]

  - name: a kill that the runtime reports after the exit fires from the counter alone
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 0 0 1x20
    alert_rule_test:
      - eval_time: 5m
        alertname: KubeLifecycleContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container was killed for running out of memory.
              description: >-
                Container app of deployment shop/api was OOM-killed in the last hour. Run:
                kube-lifecycle-exporter why deployment/api -n shop

  - name: a debug container fires nothing
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="debug", container_type="ephemeral", cause="oom"}'
        values: 0x20
      - series: 'kube_lifecycle_container_oom_kills_total{namespace="shop", workload_type="deployment", workload="api", container="debug", container_type="ephemeral"}'
        values: 0 0 1+1x20
      - series: 'kube_lifecycle_container_crash_streak{namespace="shop", workload_type="deployment", workload="api", container="debug", container_type="ephemeral"}'
        values: 5x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerOOMKilled", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

  - name: a crash loop fires after three minutes, with the latest failure of its own container and cluster
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 0+60x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 1 3 4 5x10
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="error", exit_code="42", pod="api-1", node="n1", image="api:2"}'
        values: 0+60x13
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="oom", exit_code="137", pod="api-1", node="n1", image="api:2"}'
        values: -100x13
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="proxy", cause="error", exit_code="1", pod="api-9"}'
        values: 9999x13
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cluster="us", cause="error", exit_code="2", pod="api-8"}'
        values: 9999x13
    alert_rule_test:
      - {eval_time: 2m, alertname: KubeLifecycleContainerCrashing, exp_alerts: []}
      - eval_time: 3m
        alertname: KubeLifecycleContainerCrashing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container keeps exiting and being restarted.
              description: >-
                Container app of deployment shop/api has crashed 5 times in a row. The latest crash had exit
                code 42 and cause error, in pod api-1 on node n1, with image api:2. Run:
                kube-lifecycle-exporter why deployment/api -n shop

  - name: the alert names the kind of probe, and stays the same alert when the pod changes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 0+60x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 4x20
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="probe", exit_code="137", detail="liveness", pod="api-1", node="n1", image="api:2"}'
        values: 0x4 stale
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="probe", exit_code="137", detail="startup", pod="api-2", node="n2", image="api:2"}'
        values: _x5 290x15
    alert_rule_test:
      - eval_time: 5m
        alertname: KubeLifecycleContainerCrashing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container keeps exiting and being restarted.
              description: >-
                Container app of deployment shop/api has crashed 4 times in a row. The latest crash had exit
                code 137 and cause probe (startup), in pod api-2 on node n2, with image api:2. Run:
                kube-lifecycle-exporter why deployment/api -n shop
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: [{value: 18}]

  - name: the alert names a failed postStart hook
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 0+60x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: 4x20
      - series: 'kube_lifecycle_container_last_failure_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", cause="start_error", exit_code="137", pod="api-1", node="n1", image="api:2"}'
        values: 0x20
      - series: 'kube_lifecycle_container_hook_failures_total{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", hook="poststart"}'
        values: 0 0 4x18
    alert_rule_test:
      - eval_time: 5m
        alertname: KubeLifecycleContainerCrashing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container keeps exiting and being restarted.
              description: >-
                Container app of deployment shop/api has crashed 4 times in a row. The latest crash had exit
                code 137 and cause start_error, in pod api-1 on node n1, with image api:2. Its poststart hook
                failed. Run: kube-lifecycle-exporter why deployment/api -n shop

  - name: two replicas that see the same two crashes stay quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 0+60x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="0"}'
        values: 2x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", exporter_replica="1"}'
        values: 2x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: pods that crash once each stay quiet, also with a series for each node
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 0+60x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", node="n1"}'
        values: 1x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", node="n2"}'
        values: 1x30
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", node="n3"}'
        values: 1x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: three crashes from which a container soon recovers stay quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_container_problem_crashes{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular"}'
        values: _ 3 3
      - series: 'kube_lifecycle_workload_problem_seconds{namespace="shop", workload_type="deployment", workload="api", reason="crash"}'
        values: 30 90 150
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
                Container app of deployment shop/api was still running when its grace period ended, and got
                SIGKILL. Run: kube-lifecycle-exporter why deployment/api -n shop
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
