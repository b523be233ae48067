groups:
  - name: kube-lifecycle-images
    rules:
      # This reads Pod status, because the kubelet drops most Events of a pod that keeps failing.
      # The sum hides the swings between ErrImagePull and ImagePullBackOff.
      - alert: KubeLifecycleImagePullFailing
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (
            sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
              kube_lifecycle_containers_waiting{reason=~"ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull|ImageInspectError|RegistryUnavailable|SignatureValidationFailed", container_type!="ephemeral"}
            )
          ) > 0
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A container cannot get its image.
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }}
            {{ $labels.namespace }}/{{ $labels.workload }} has been unable to get its image for at
            least 10 minutes.
          runbook_url: docs/runbooks.md#kubelifecycleimagepullfailing

      # increase() extrapolates, so "more than one pull" is written as 1.5.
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
          summary: A workload's images take long to pull.
          description: >-
            Pulls from {{ $labels.registry }} for {{ $labels.workload_type }}
            {{ $labels.namespace }}/{{ $labels.workload }} took {{ $value | humanizeDuration }} on
            average in the last hour.
          runbook_url: docs/runbooks.md#kubelifecycleimagepullslow

      # Counts workloads that failed for a reason on the registry's side and are still waiting.
      # `auth` is left out, because registries also give it for a misspelt repository.
      - alert: KubeLifecycleRegistryFailing
        expr: |-
          count by (cluster, registry) (
            max by (cluster, namespace, workload_type, workload, registry) (
              increase(kube_lifecycle_image_pull_failures_total{reason=~"rate_limited|tls|dns|timeout|network|other"}[30m])
            ) > 0
            and on (cluster, namespace, workload_type, workload)
            kube_lifecycle_containers_waiting{reason=~"ErrImagePull|ImagePullBackOff|RegistryUnavailable"} > 0
          ) >= 3
        for: 5m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: Several workloads cannot pull from one registry.
          description: >-
            {{ $value }} workloads are waiting for images after failing to pull from
            {{ $labels.registry }}.
          runbook_url: docs/runbooks.md#kubelifecycleregistryfailing
