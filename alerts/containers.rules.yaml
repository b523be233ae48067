# Replicas of the exporter count the same things, so each rule sums within a replica and takes the
# maximum over replicas. Each expression ends in its threshold, which the Helm chart can replace.
groups:
  - name: kube-lifecycle-containers
    rules:
      # A series appears on first use, so one that reads 0 is a first kill under --zero-hold.
      # Counting it as 1 fires on the first scrape instead of after the hold.
      # The window outlasts KubeLifecycleContainerCrashing, which this alert is meant to mute.
      - alert: KubeLifecycleContainerOOMKilled
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (
            sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
              (kube_lifecycle_container_oom_kills_total{container_type!="ephemeral"} == 0) + 1
              or
              increase(kube_lifecycle_container_oom_kills_total{container_type!="ephemeral"}[1h])
            )
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: A container was killed for running out of memory.
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }}
            {{ $labels.namespace }}/{{ $labels.workload }} was OOM-killed in the last hour.
          runbook_url: docs/runbooks.md#kubelifecyclecontaineroomkilled

      # The first half counts the restarts of a container that exits 0. Init containers and Jobs
      # are meant to exit 0. The second half counts unexpected exits; it asks for a restart, which
      # leaves pods that fail for good to KubeLifecycleBatchPodsFailing.
      # 15m spans a full back-off. With keep_firing_for it spans 30m, the longest steady gap
      # between crashes that reaches three in an hour.
      - alert: KubeLifecycleContainerCrashing
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (
            (
              sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
                increase(kube_lifecycle_container_restarts_total[1h])
              )
              and
              sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
                increase(kube_lifecycle_container_exits_total{cause="completed", container_type=~"regular|sidecar", workload_type!~"job|cronjob|_other"}[15m])
              ) > 0
            )
            or
            (
              sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
                increase(kube_lifecycle_container_exits_total{cause=~"oom|start_error|probe|error", container_type!="ephemeral"}[1h])
              )
              and
              sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
                increase(kube_lifecycle_container_restarts_total[15m])
              ) > 0
            )
          ) >= 3
        for: 2m
        keep_firing_for: 20m
        labels:
          severity: warning
        annotations:
          summary: A container keeps exiting and being restarted.
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }}
            {{ $labels.namespace }}/{{ $labels.workload }} crashed about
            {{ $value | printf "%.0f" }} times in an hour.
          runbook_url: docs/runbooks.md#kubelifecyclecontainercrashing

      - alert: KubeLifecycleContainerKilledAfterGrace
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (
            sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
              increase(kube_lifecycle_container_exits_total{cause="grace_expired", container_type!="ephemeral"}[30m])
            )
          ) > 0
        labels:
          severity: info
        annotations:
          summary: A container did not stop within its grace period.
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }}
            {{ $labels.namespace }}/{{ $labels.workload }} was still running when its grace period
            ended, and got SIGKILL.
          runbook_url: docs/runbooks.md#kubelifecyclecontainerkilledaftergrace
