# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-containers
    rules:
      - alert: KubeLifecycleContainerOOMKilled
        expr: |-
          (
            max by (cluster, namespace, workload_type, workload, container) (
              sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (
                increase(kube_lifecycle_container_oom_kills_total{container_type!="ephemeral"}[1h])
              )
            ) > 0
            or
            group by (cluster, namespace, workload_type, workload, container) (
              time() - max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cause="oom", container_type!="ephemeral"}[1h]) < 3600
            )
          ) > 0
        labels:
          severity: warning
        annotations:
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} was OOM-killed in the last hour.{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, container=%q, cause="oom"}[1h]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.container | query }} The latest kill was in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclecontaineroomkilled
          summary: >-
            A container was killed for running out of memory.

      - alert: KubeLifecycleContainerCrashing
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (
            kube_lifecycle_container_crash_streak{container_type!="ephemeral"}
          ) >= 3
        for: 2m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has crashed {{ $value }} times in a row.{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, container=%q, cause=~"oom|start_error|probe|error|completed"}[1h]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.container | query }} The latest crash had exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ range printf `topk(1, increase(kube_lifecycle_container_hook_failures_total{cluster=%q, namespace=%q, workload=%q, workload_type=%q, container=%q, hook="poststart"}[15m]) > 0)` $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.container | query }} Its {{ .Labels.hook }} hook failed.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclecontainercrashing
          summary: >-
            A container keeps exiting and being restarted.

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
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} was still running when its grace period ended, and got SIGKILL.{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, container=%q, cause="grace_expired"}[30m]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type $labels.container | query }} The latest kill was in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclecontainerkilledaftergrace
          summary: >-
            A container did not stop within its grace period.
