# Gauges are left out while the exporter restarts or its Pod watch is down. keep_firing_for
# carries the alerts on them across that gap.
groups:
  - name: kube-lifecycle-pods
    rules:
      # Any owner may run pods to completion, so this names the kinds that cannot.
      - alert: KubeLifecycleBatchPodsFailing
        expr: |-
          max by (cluster, namespace, workload_type, workload) (
            sum by (cluster, namespace, workload_type, workload, exporter_replica) (
              increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[1h])
            )
            unless
            (
              sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                increase(kube_lifecycle_pod_outcomes_total{outcome="succeeded"}[1h])
              )
              >
              3 * sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline"}[1h])
              )
            )
          ) >= 3
        for: 5m
        keep_firing_for: 20m
        labels:
          severity: warning
        annotations:
          summary: Pods that should run to completion are failing.
          description: >-
            About {{ $value | printf "%.0f" }} pods of {{ $labels.workload_type }}
            {{ $labels.namespace }}/{{ $labels.workload }} failed in an hour, at least a quarter of
            those that finished.
          runbook_url: docs/runbooks.md#kubelifecyclebatchpodsfailing

      - alert: KubeLifecyclePodStuckStarting
        expr: |-
          max by (cluster, namespace, workload_type, workload, phase) (
            kube_lifecycle_pod_startup_oldest_seconds
          ) > 900
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A pod has not become ready.
          description: >-
            A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is in
            the {{ $labels.phase }} phase {{ $value | humanizeDuration }} after it was created.
          runbook_url: docs/runbooks.md#kubelifecyclepodstuckstarting

      - alert: KubeLifecyclePodStuckTerminating
        expr: |-
          max by (cluster, namespace, workload_type, workload, blocked_by) (
            kube_lifecycle_pod_terminating_overdue_seconds
          ) > 300
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A deleted pod has not gone away.
          description: >-
            A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is
            {{ $value | humanizeDuration }} past its deletion deadline, blocked by its
            {{ $labels.blocked_by }}.
          runbook_url: docs/runbooks.md#kubelifecyclepodstuckterminating

      # A drain deletes pods through the API, which gives them no outcome.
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
          summary: Kubelets are evicting or rejecting a workload's pods.
          description: >-
            Kubelets {{ $labels.outcome }} about {{ $value | printf "%.0f" }} pods of
            {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} in 30 minutes.
          runbook_url: docs/runbooks.md#kubelifecyclepodsevictedorrejected
