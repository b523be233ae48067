# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-pods
    rules:
      - alert: KubeLifecyclePodCannotStart
        expr: |-
          max by (cluster, namespace, workload_type, workload) (
            kube_lifecycle_pod_unready_oldest_seconds{reason=~"config|mount|sandbox"}
          ) > 180
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has been unable to start for {{ $value | humanizeDuration }}.{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"config|mount|sandbox"})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The reason is {{ .Labels.reason }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodcannotstart
          summary: >-
            A pod has a node, but cannot start there.

      - alert: KubeLifecyclePodUnschedulable
        expr: |-
          max by (cluster, namespace, workload_type, workload) (
            kube_lifecycle_pod_unready_oldest_seconds{reason=~"resources|volume|placement"}
          ) > 600
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has had no node for {{ $value | humanizeDuration }}.{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"resources|volume|placement"})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The reason is {{ .Labels.reason }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodunschedulable
          summary: >-
            A pod fits on no node.

      - alert: KubeLifecyclePodCreationBlocked
        expr: |-
          max by (cluster, namespace, workload_type, workload) (
            kube_lifecycle_pod_creation_blocked_seconds
          ) > 300
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            The controller of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has been unable to create a pod for {{ $value | humanizeDuration }}.{{ range printf `topk(1, kube_lifecycle_pod_creation_blocked_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} It is refused for the reason {{ .Labels.reason }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodcreationblocked
          summary: >-
            A controller cannot create its pods.

      - alert: KubeLifecyclePodStuckStarting
        expr: |-
          max by (cluster, namespace, workload_type, workload, phase) (
            kube_lifecycle_pod_startup_oldest_seconds
          ) > 900
        for: 1m
        keep_firing_for: 150s
        labels:
          severity: warning
        annotations:
          description: >-
            A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is in the {{ $labels.phase }} phase {{ $value | humanizeDuration }} after it was created.{{ if eq $labels.phase "scheduling" }}{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"gated|resources|volume|placement|starting"})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The reason is {{ .Labels.reason }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ else }}{{ range printf `topk(1, kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, reason=~"image|config|crash|mount|sandbox|starting"})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The reason is {{ .Labels.reason }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodstuckstarting
          summary: >-
            A pod has not become ready.

      - alert: KubeLifecyclePodStuckTerminating
        expr: |-
          (
            group by (cluster, namespace, workload_type, workload, blocked_by, node) (
              kube_lifecycle_pod_overdue_info{blocked_by=~"containers|kubelet"}
              and on (cluster, node)
              last_over_time(kube_lifecycle_pod_unready_oldest_seconds{reason=~"node"}[1d])
            )
            * on (cluster, namespace, workload_type, workload, blocked_by) group_left ()
            max by (cluster, namespace, workload_type, workload, blocked_by) (
              kube_lifecycle_pod_terminating_overdue_seconds
            )
            or on (cluster, namespace, workload_type, workload, blocked_by)
            max by (cluster, namespace, workload_type, workload, blocked_by) (
              kube_lifecycle_pod_terminating_overdue_seconds
            )
          ) > 300
        for: 1m
        keep_firing_for: 150s
        labels:
          severity: warning
        annotations:
          description: >-
            A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is {{ $value | humanizeDuration }} past its deletion deadline, blocked by its {{ $labels.blocked_by }}.{{ range printf `topk(1, kube_lifecycle_pod_overdue_info{cluster=%q, namespace=%q, workload=%q, workload_type=%q, blocked_by=%q})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.blocked_by | query }} It is pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.finalizer }}, with the finalizer {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodstuckterminating
          summary: >-
            A deleted pod has not gone away.

      - alert: KubeLifecyclePodsEvictedOrRejected
        expr: |-
          max by (cluster, namespace, workload_type, workload, outcome) (
            sum by (cluster, namespace, workload_type, workload, outcome, exporter_replica) (
              increase(kube_lifecycle_pod_outcomes_total{outcome=~"evicted|rejected"}[30m])
            )
          ) >= 5
        for: 5m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          description: >-
            Kubelets {{ $labels.outcome }} about {{ $value | printf "%.0f" }} pods of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} in the last 30 minutes.{{ if eq $labels.outcome "evicted" }}{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, cause="evicted"}[30m]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} The latest was pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.detail }} ({{ . }}){{ end }}.{{ end }}{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclepodsevictedorrejected
          summary: >-
            Kubelets are evicting or rejecting a workload's pods.
