# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-readiness
    rules:
      - alert: KubeLifecycleWorkloadDown
        expr: |-
          max by (cluster, namespace, workload_type, workload) (
            sum by (cluster, namespace, workload_type, workload, exporter_replica) (
              kube_lifecycle_pods_unready{reason=~"probe|gate|node"}
              and on (cluster, namespace, workload, workload_type, exporter_replica)
              sum by (cluster, namespace, workload, workload_type, exporter_replica) (
                kube_lifecycle_pods_ready
              ) == 0
            )
          ) > 0
        for: 2m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            No pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is Ready.{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"probe|gate|node"})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The reason is {{ .Labels.reason }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecycleworkloaddown
          summary: >-
            No pod of a workload is Ready.

      - alert: KubeLifecyclePodNotReady
        expr: |-
          (
            max by (cluster, namespace, workload_type, workload) (
              kube_lifecycle_pod_unready_oldest_seconds{reason=~"probe|gate"}
              or
              (
                kube_lifecycle_pod_unready_oldest_seconds{reason=~"crash"}
                unless on (cluster, namespace, workload, workload_type)
                kube_lifecycle_container_crash_streak
              )
            )
            or
            max by (cluster, node) (
              (
                kube_lifecycle_pod_unready_oldest_seconds{reason=~"node"}
                unless on (cluster, namespace, workload, workload_type)
                sum by (cluster, namespace, workload, workload_type, exporter_replica) (
                  kube_lifecycle_pods_ready
                ) == 0
              )
              or
              (
                (
                  max by (cluster, namespace, workload, workload_type, node) (
                    last_over_time(kube_lifecycle_pod_unready_oldest_seconds{reason=~"node"}[1d])
                  )
                  and on (cluster, namespace, workload, workload_type, node)
                  kube_lifecycle_pod_overdue_info{blocked_by=~"containers|kubelet"}
                )
                + on (cluster, namespace, workload, workload_type) group_left ()
                max by (cluster, namespace, workload, workload_type) (
                  kube_lifecycle_pod_terminating_overdue_seconds{blocked_by=~"containers|kubelet"} > 30
                )
              )
            )
          ) > 300
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if $labels.workload }}A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has not been Ready for {{ $value | humanizeDuration }}.{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"probe|gate"} or (kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"crash"} unless on () kube_lifecycle_container_crash_streak{cluster=%q, namespace=%q, workload=%q, workload_type=%q}))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The reason is {{ .Labels.reason }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ else }}Node {{ $labels.node }} has not reported on its pods for at least {{ $value | humanizeDuration }}.{{ range printf `topk(3, max by (namespace, pod) (kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, node=%q, reason="node"}))` $labels.cluster $labels.node | query }} Pod {{ .Labels.namespace }}/{{ .Labels.pod }} is not Ready.{{ end }}{{ range printf `topk(3, max by (namespace, pod) (kube_lifecycle_pod_overdue_info{cluster=%q, node=%q, blocked_by=~"containers|kubelet"}))` $labels.cluster $labels.node | query }} Pod {{ .Labels.namespace }}/{{ .Labels.pod }} cannot be stopped.{{ end }}{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodnotready
          summary: >-
            A pod has stopped being Ready.

      - alert: KubeLifecycleReadinessFlapping
        expr: |-
          (
            count_over_time(
              group by (cluster, namespace, workload_type, workload) (
                kube_lifecycle_pod_readiness_losses_total{reason="probe"} > kube_lifecycle_pod_readiness_losses_total{reason="probe"} offset 1m
              )[10m:1m]
            )
            unless
            (
              max by (cluster, namespace, workload_type, workload) (
                sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                  increase(kube_lifecycle_pod_readiness_losses_total{reason="probe"}[1h])
                )
              )
              <= 1.25 *
              max by (cluster, namespace, workload_type, workload) (
                sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                  max_over_time(kube_lifecycle_pods_ready[1h])
                  or
                  max_over_time(kube_lifecycle_pods_unready{reason="probe"}[1h])
                )
              )
            )
          ) >= 4
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            Pods of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} lost readiness to their probe in {{ $value }} of the last 10 minutes.{{ range printf `topk(1, last_over_time(kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason="probe"}[10m]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} One of them is pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclereadinessflapping
          summary: >-
            A workload's pods keep losing readiness.
