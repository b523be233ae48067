# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../images.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a refused image fires after three minutes, with its pod, image and reason
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_detail_seconds{namespace="shop", workload_type="deployment", workload="api", reason="image", container="app", detail="auth", pod="api-1", node="n1", image="api:2"}'
        values: 0+60x12
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="image"}'
        values: 1x12
    alert_rule_test:
      - {eval_time: 2m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
      - eval_time: 3m
        alertname: KubeLifecycleImagePullFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container cannot get its image.
              description: >-
                Container app of deployment shop/api has waited 3m 0s for its image. The reason is image
                (auth), in pod api-1 on node n1, with image api:2. Run: kube-lifecycle-exporter why
                deployment/api -n shop

  - name: a pull that times out gets ten minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_detail_seconds{namespace="shop", workload_type="deployment", workload="api", reason="image", container="app", detail="timeout", pod="api-1", node="n1", image="api:2"}'
        values: 0+60x12
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="image"}'
        values: 1x12
    alert_rule_test:
      - {eval_time: 9m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
      - eval_time: 10m
        alertname: KubeLifecycleImagePullFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container cannot get its image.
              description: >-
                Container app of deployment shop/api has waited 10m 0s for its image. The reason is image (timeout), in pod
                api-1 on node n1, with image api:2. Run: kube-lifecycle-exporter why deployment/api -n shop

  - name: a registry that times out for many is a label, and they do not wait for a retry
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_workload_problem_detail_seconds{namespace="shop", workload_type="deployment", workload="api", reason="image", container="app", detail="timeout", shared_cause="registry", registry="registry.example", pod="api-1", node="n1", image="api:2"}'
        values: 0+60x12
      - series: 'kube_lifecycle_pods_unready{namespace="shop", workload_type="deployment", workload="api", reason="image"}'
        values: 1x12
    alert_rule_test:
      - {eval_time: 2m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
      - eval_time: 3m
        alertname: KubeLifecycleImagePullFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app, registry: registry.example, shared_cause: registry}
            exp_annotations:
              summary: A container cannot get its image.
              description: >-
                Container app of deployment shop/api has waited 3m 0s for its image. It has the shared cause
                registry. Run: kube-lifecycle-exporter why deployment/api -n shop

  - name: slow pulls fire once, with two replicas too
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_duration_seconds_sum{namespace="shop", workload_type="deployment", workload="api", registry="registry.example", exporter_replica="0"}'
        values: 0 0 1024x70
      - series: 'kube_lifecycle_image_pull_duration_seconds_count{namespace="shop", workload_type="deployment", workload="api", registry="registry.example", exporter_replica="0"}'
        values: 0 0 2x70
      - series: 'kube_lifecycle_image_pull_duration_seconds_sum{namespace="shop", workload_type="deployment", workload="api", registry="registry.example", exporter_replica="1"}'
        values: 0 0 1024x70
      - series: 'kube_lifecycle_image_pull_duration_seconds_count{namespace="shop", workload_type="deployment", workload="api", registry="registry.example", exporter_replica="1"}'
        values: 0 0 2x70
    alert_rule_test:
      - eval_time: 10m
        alertname: KubeLifecycleImagePullSlow
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, registry: "registry.example"}
            exp_annotations:
              summary: A workload's images take long to pull.
              description: >-
                Pulls from registry.example for deployment shop/api took 8m 32s on average in the last hour.
                Run: kube-lifecycle-exporter why deployment/api -n shop
      - {eval_time: 65m, alertname: KubeLifecycleImagePullSlow, exp_alerts: []}

  - name: one slow pull stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_duration_seconds_sum{namespace="shop", workload_type="deployment", workload="api", registry="registry.example"}'
        values: 0 0 900x30
      - series: 'kube_lifecycle_image_pull_duration_seconds_count{namespace="shop", workload_type="deployment", workload="api", registry="registry.example"}'
        values: 0 0 1x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullSlow", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []

  - name: many quick pulls stay quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_duration_seconds_sum{namespace="shop", workload_type="deployment", workload="api", registry="registry.example"}'
        values: 0 0 100+100x30
      - series: 'kube_lifecycle_image_pull_duration_seconds_count{namespace="shop", workload_type="deployment", workload="api", registry="registry.example"}'
        values: 0 0 10+10x30
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullSlow", alertstate="firing"}[30m]))'
        eval_time: 30m
        exp_samples: []
