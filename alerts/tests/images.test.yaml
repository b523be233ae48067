# Samples and evaluations are a minute apart, so counting ALERTS gives the minutes spent firing.
# Counters begin with the zeros of --zero-hold.
rule_files: [../images.rules.yaml]
evaluation_interval: 1m
tests:
  - name: a refused image fires after three minutes, with its pod, image and reason
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="ImagePullBackOff"}'
        values: 1x20
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="image", pod="api-1", node="n1", image="api:2", detail="auth"}'
        values: _ 60+60x19
    alert_rule_test:
      - {eval_time: 3m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
      - eval_time: 4m
        alertname: KubeLifecycleImagePullFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container cannot get its image.
              description: >-
                Container app of deployment shop/api cannot get its image. Pod api-1 on node n1 has waited
                4m 0s for api:2, which fails for the reason auth.
              runbook_url: docs/runbooks.md#kubelifecycleimagepullfailing

  - name: a registry that times out gets ten minutes, and is a label of the alert
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="ImagePullBackOff"}'
        values: 1x20
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="image", pod="api-1", node="n1", image="api:2", detail="timeout"}'
        values: _ 60+60x19
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="api", registry="registry.example", reason="timeout"}'
        values: 0 0 3x18
    alert_rule_test:
      - {eval_time: 9m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
      - eval_time: 10m
        alertname: KubeLifecycleImagePullFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app, registry: registry.example}
            exp_annotations:
              summary: A container cannot get its image.
              description: >-
                Container app of deployment shop/api cannot get its image. Pod api-1 on node n1 has waited
                10m 0s for api:2, which fails for the reason timeout.
              runbook_url: docs/runbooks.md#kubelifecycleimagepullfailing

  - name: a pull that was failing long before the first scrape fires after three minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="ImagePullBackOff"}'
        values: 1x20
      - series: 'kube_lifecycle_pod_unready_oldest_seconds{namespace="shop", workload_type="deployment", workload="api", reason="image", pod="api-1", node="n1", image="api:2"}'
        values: 7200+60x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"}[10m]))'
        eval_time: 10m
        exp_samples: [{value: 8}]

  - name: a pull that keeps failing fires, whichever reason the kubelet shows
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="ErrImagePull"}'
        values: 1 stale _x3 1 stale _x3 1 stale _x3 1 stale _x3 1 stale _x3 1 stale
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="ImagePullBackOff"}'
        values: _ 1x3 stale 1x3 stale 1x3 stale 1x3 stale 1x3 stale 
    alert_rule_test:
      - {eval_time: 9m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
      - eval_time: 10m
        alertname: KubeLifecycleImagePullFailing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: api, container: app}
            exp_annotations:
              summary: A container cannot get its image.
              description: >-
                Container app of deployment shop/api cannot get its image.
              runbook_url: docs/runbooks.md#kubelifecycleimagepullfailing
      - {eval_time: 33m, alertname: KubeLifecycleImagePullFailing, exp_alerts: []}
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"}[16m]))'
        eval_time: 25m30s
        exp_samples: [{value: 16}]

  - name: a failing pull holds while the exporter restarts
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="ImagePullBackOff"}'
        values: 1x15 stale _ _ 1x15
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"}[25m]))'
        eval_time: 34m30s
        exp_samples: [{value: 25}]

  - name: an image name that is never tried fires after three minutes
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="InvalidImageName"}'
        values: 1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"}[18m]))'
        eval_time: 20m30s
        exp_samples: [{value: 18}]

  - name: a debug container's image and a crash back-off do not
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="ephemeral", reason="ImagePullBackOff"}'
        values: 1x20
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="api", container="app", container_type="regular", reason="CrashLoopBackOff"}'
        values: 1x20
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"}[20m]))'
        eval_time: 20m
        exp_samples: []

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
                Pulls from registry.example for deployment shop/api took 8m 32s on average in the last
                hour.
              runbook_url: docs/runbooks.md#kubelifecycleimagepullslow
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

  - name: three workloads that a registry throttles fire
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="a", registry="registry.example", reason="rate_limited", cluster="eu"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="a", reason="ImagePullBackOff", cluster="eu"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="b", registry="registry.example", reason="rate_limited", cluster="eu"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="b", reason="ImagePullBackOff", cluster="eu"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="c", registry="registry.example", reason="rate_limited", cluster="eu"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="c", reason="ImagePullBackOff", cluster="eu"}'
        values: 1x40
    alert_rule_test:
      - {eval_time: 6m, alertname: KubeLifecycleRegistryFailing, exp_alerts: []}
      - eval_time: 7m
        alertname: KubeLifecycleRegistryFailing
        exp_alerts:
          - exp_labels: {severity: warning, cluster: eu, registry: "registry.example"}
            exp_annotations:
              summary: Several workloads cannot pull from one registry.
              description: >-
                3 workloads are waiting for images after failing to pull from registry.example.
              runbook_url: docs/runbooks.md#kubelifecycleregistryfailing

  - name: a failing registry holds while the waiting pods are replaced
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="a", registry="registry.example", reason="tls"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="a", reason="ImagePullBackOff"}'
        values: 1x10 stale _x4 1x14
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="b", registry="registry.example", reason="tls"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="b", reason="ImagePullBackOff"}'
        values: 1x10 stale _x4 1x14
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="c", registry="registry.example", reason="tls"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="c", reason="ImagePullBackOff"}'
        values: 1x10 stale _x4 1x14
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleRegistryFailing", alertstate="firing"}[22m]))'
        eval_time: 28m30s
        exp_samples: [{value: 22}]

  - name: a blip that every workload recovers from stays quiet
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="a", registry="registry.example", reason="timeout"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="a", reason="ImagePullBackOff"}'
        values: 1 1 1 stale
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="b", registry="registry.example", reason="timeout"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="b", reason="ImagePullBackOff"}'
        values: 1 1 1 stale
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="c", registry="registry.example", reason="timeout"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="c", reason="ImagePullBackOff"}'
        values: 1 1 1 stale
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleRegistryFailing", alertstate="firing"}[40m]))'
        eval_time: 40m
        exp_samples: []

  - name: three wrong tags are not the registry's fault
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="a", registry="registry.example", reason="not_found"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="a", reason="ImagePullBackOff"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="b", registry="registry.example", reason="not_found"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="b", reason="ImagePullBackOff"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="c", registry="registry.example", reason="not_found"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="c", reason="ImagePullBackOff"}'
        values: 1x40
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleRegistryFailing", alertstate="firing"}[40m]))'
        eval_time: 40m
        exp_samples: []

  - name: two workloads seen by two replicas are two
    interval: 1m
    input_series:
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="a", registry="registry.example", reason="dns", exporter_replica="0"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="a", reason="ImagePullBackOff", exporter_replica="0"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="b", registry="registry.example", reason="dns", exporter_replica="0"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="b", reason="ImagePullBackOff", exporter_replica="0"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="a", registry="registry.example", reason="dns", exporter_replica="1"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="a", reason="ImagePullBackOff", exporter_replica="1"}'
        values: 1x40
      - series: 'kube_lifecycle_image_pull_failures_total{namespace="shop", workload_type="deployment", workload="b", registry="registry.example", reason="dns", exporter_replica="1"}'
        values: 0 0 1x40
      - series: 'kube_lifecycle_containers_waiting{namespace="shop", workload_type="deployment", workload="b", reason="ImagePullBackOff", exporter_replica="1"}'
        values: 1x40
    promql_expr_test:
      - expr: 'sum(count_over_time(ALERTS{alertname="KubeLifecycleRegistryFailing", alertstate="firing"}[40m]))'
        eval_time: 40m
        exp_samples: []
