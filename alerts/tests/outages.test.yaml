# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../outages.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a workload is down after two minutes, with its reason, its pod and its rollout
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api"}'
        values: 0+60x9 stale
      - series: 'kube_lifecycle_workload_wanted_pods{namespace="shop", workload_type="deployment", workload="api"}'
        values: 2x9 stale
      - series: 'kube_lifecycle_workload_problem_detail_seconds{namespace="shop", workload_type="deployment", workload="api", state="down", reason="crash", container="app", cause="error", exit_code="42", pod="api-1", node="n1", image="api:2"}'
        values: 0+60x9 stale
      - series: 'kube_lifecycle_problem_rollout_timestamp_seconds{namespace="shop", workload_type="deployment", workload="api", revision="7d4b9c"}'
        values: 0x9 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: KubeLifecycleWorkloadDown, exp_alerts: []}
      - eval_time: 2m
        alertname: KubeLifecycleWorkloadDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: No pod of a workload is Ready.
              description: >-
                The deployment shop/api has been down for 2m 0s. It has 0 of 2 pods Ready. The reason is
                crash, in pod api-1 on node n1, with image api:2. Container app last ended with exit code 42
                and cause error. It came with the rollout of revision 7d4b9c. Run: kube-lifecycle-exporter why
                deployment/api -n shop
      - {eval_time: 14m, alertname: KubeLifecycleWorkloadDown, exp_alerts: []}

  - name: a victim of a storm has its cause as a label, and asks for no details
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api", shared_cause="node", exporter_replica="0"}'
        values: 300x2
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api", shared_cause="node", exporter_replica="1"}'
        values: 300x2
      - series: 'kube_lifecycle_workload_wanted_pods{namespace="shop", workload_type="deployment", workload="api"}'
        values: 1x2
      - series: 'kube_lifecycle_workload_problem_detail_seconds{namespace="shop", workload_type="deployment", workload="api", state="down", reason="node", pod="api-1", node="n1", image="api:2"}'
        values: 300x2
    alert_rule_test:
      - eval_time: 0m
        alertname: KubeLifecycleWorkloadDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, shared_cause: node}
            exp_annotations:
              summary: No pod of a workload is Ready.
              description: >-
                The deployment shop/api has been down for 5m 0s. It has the shared cause node. Run:
                kube-lifecycle-exporter why deployment/api -n shop

  - name: a minute with no Ready pod stays quiet, though its series is never marked stale
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api"}'
        values: 30 90
      - series: 'kube_lifecycle_workload_wanted_pods{namespace="shop", workload_type="deployment", workload="api"}'
        values: 1 1
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: []

  - name: an outage stands while no exporter sees, and ends once one does
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api"}'
        values: 120+60x4 stale
      - series: 'kube_lifecycle_workload_wanted_pods{namespace="shop", workload_type="deployment", workload="api"}'
        values: 1x4 stale
      - series: 'kube_lifecycle_exporter_watch_up{resource="pods"}'
        values: 1x4 0x9 stale _x15 1x10
    alert_rule_test:
      - eval_time: 29m
        alertname: KubeLifecycleWorkloadDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: No pod of a workload is Ready.
              description: >-
                No exporter sees the cluster, so deployment shop/api is taken to be as it was. Run:
                kube-lifecycle-exporter why deployment/api -n shop
      - {eval_time: 36m, alertname: KubeLifecycleWorkloadDown, exp_alerts: []}

  - name: it does not stand for ever, nor for another cluster that is blind
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api", cluster="removed"}'
        values: 120 180 stale
      - series: 'kube_lifecycle_workload_wanted_pods{namespace="shop", workload_type="deployment", workload="api", cluster="removed"}'
        values: 1 1 stale
      - series: 'kube_lifecycle_exporter_watch_up{cluster="removed", resource="pods"}'
        values: 1 1 stale
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api", cluster="well"}'
        values: 120 180 stale
      - series: 'kube_lifecycle_workload_wanted_pods{namespace="shop", workload_type="deployment", workload="api", cluster="well"}'
        values: 1 1 stale
      - series: 'kube_lifecycle_exporter_watch_up{cluster="well", resource="pods"}'
        values: 1x370
    alert_rule_test:
      - eval_time: 5h
        alertname: KubeLifecycleWorkloadDown
        exp_alerts:
          - exp_labels: {severity: warning, cluster: removed, namespace: shop, workload_type: deployment, workload: api}
            exp_annotations:
              summary: No pod of a workload is Ready.
              description: >-
                No exporter sees the cluster, so deployment shop/api is taken to be as it was. Run:
                kube-lifecycle-exporter why deployment/api -n shop
      - {eval_time: 6h10m, alertname: KubeLifecycleWorkloadDown, exp_alerts: []}

  - name: where releases split a cluster, the alerts of one that vanishes stand for 6 hours, and the others' still end
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace="shop"}'
        values: 1x9 stale
      - series: 'kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace="bank"}'
        values: 1x400
      - series: 'kube_lifecycle_workload_down_seconds{namespace="shop", workload_type="deployment", workload="api"}'
        values: 120+60x9 stale
      - series: 'kube_lifecycle_workload_down_seconds{namespace="bank", workload_type="deployment", workload="api"}'
        values: 120+60x9 stale
    promql_expr_test:
      - expr: 'count by (namespace) (ALERTS{alertname="KubeLifecycleWorkloadDown"})'
        eval_time: 5h
        exp_samples: [{labels: '{namespace="shop"}', value: 1}]
      - expr: 'ALERTS{alertname="KubeLifecycleWorkloadDown"}'
        eval_time: 6h20m
        exp_samples: []
