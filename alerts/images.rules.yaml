# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-images
    rules:
      - alert: KubeLifecycleImagePullFailing
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (
            sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
              kube_lifecycle_containers_waiting{reason=~"ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull|ImageInspectError|RegistryUnavailable|SignatureValidationFailed", container_type!="ephemeral"}
              and on (cluster, namespace, workload, workload_type)
              (
                kube_lifecycle_containers_waiting{reason=~"InvalidImageName|ErrImageNeverPull", container_type!="ephemeral"}
                or
                kube_lifecycle_pod_unready_oldest_seconds{reason="image", detail=~"auth|not_found|platform|invalid_name"}
                or
                kube_lifecycle_pod_unready_oldest_seconds{reason=~"image"} > 420
                or
                kube_lifecycle_containers_waiting{reason=~"ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull|ImageInspectError|RegistryUnavailable|SignatureValidationFailed", container_type!="ephemeral"} offset 7m
              )
            )
          )
          * on (cluster, namespace, workload, workload_type) group_left (registry)
          (
            group by (cluster, namespace, workload, workload_type, registry) (
              topk by (cluster, namespace, workload, workload_type) (
                1, last_over_time(kube_lifecycle_image_pull_failures_total{reason=~"rate_limited|tls|dns|timeout|network|other"}[1h])
              )
            )
            or on (cluster, namespace, workload, workload_type)
            group by (cluster, namespace, workload, workload_type) (
              kube_lifecycle_containers_waiting
            )
          ) > 0
        for: 3m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} cannot get its image.{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"image"})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} Pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }} has waited {{ .Value | humanizeDuration }} for {{ .Labels.image }}{{ with .Labels.detail }}, which fails for the reason {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecycleimagepullfailing
          summary: >-
            A container cannot get its image.

      - alert: KubeLifecycleImagePullSlow
        expr: |-
          max by (cluster, namespace, workload_type, workload, registry) (
            sum by (cluster, namespace, workload_type, workload, registry, exporter_replica) (
              increase(kube_lifecycle_image_pull_duration_seconds_sum[1h])
            )
            /
            (
              sum by (cluster, namespace, workload_type, workload, registry, exporter_replica) (
                increase(kube_lifecycle_image_pull_duration_seconds_count[1h])
              ) > 1.5
            )
          ) > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          description: >-
            Pulls from {{ $labels.registry }} for {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} took {{ $value | humanizeDuration }} on average in the last hour.
          runbook_url: >-
            docs/runbooks.md#kubelifecycleimagepullslow
          summary: >-
            A workload's images take long to pull.

      - alert: KubeLifecycleRegistryFailing
        expr: |-
          count by (cluster, registry) (
            max by (cluster, namespace, workload, workload_type, registry) (
              increase(kube_lifecycle_image_pull_failures_total{reason=~"rate_limited|tls|dns|timeout|network|other"}[30m])
            ) > 0
            and on (cluster, namespace, workload, workload_type)
            kube_lifecycle_containers_waiting{reason=~"ErrImagePull|ImagePullBackOff|RegistryUnavailable", container_type!="ephemeral"} > 0
          ) >= 3
        for: 5m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ $value }} workloads are waiting for images after failing to pull from {{ $labels.registry }}.
          runbook_url: >-
            docs/runbooks.md#kubelifecycleregistryfailing
          summary: >-
            Several workloads cannot pull from one registry.
