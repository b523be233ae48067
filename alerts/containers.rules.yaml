# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-containers
    rules:
      - alert: KubeLifecycleContainerOOMKilled
        expr: |-
          (
            max by (cluster, namespace, workload_type, workload, container) (
              sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (increase(kube_lifecycle_container_oom_kills_total{container_type!="ephemeral"}[1h]))
              or label_replace(sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (increase(kube_lifecycle_container_process_oom_kills_total{container_type!="ephemeral"}[1h])), "of", "processes", "", "")
            ) > 0
            or group by (cluster, namespace, workload_type, workload, container) (time() - (max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cause="oom", container_type!="ephemeral"}[1h]) or max_over_time(kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{container_type!="ephemeral"}[1h])) < 3600)
          )
          * on (cluster, namespace, workload_type, workload) group_left (shared_cause) group by (cluster, namespace, workload_type, workload, shared_cause) (
            topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, shared_cause) (max_over_time(kube_lifecycle_workload_problem_seconds{reason=~"crash", shared_cause!=""}[1h])))
            or on (cluster, namespace, workload_type, workload) (increase(kube_lifecycle_container_oom_kills_total{container_type!="ephemeral"}[1h]) or increase(kube_lifecycle_container_process_oom_kills_total{container_type!="ephemeral"}[1h]) or max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cause="oom", container_type!="ephemeral"}[1h]) or max_over_time(kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{container_type!="ephemeral"}[1h]))
          ) > 0
        labels:
          severity: warning
        annotations:
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} was OOM-killed in the last hour.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q, cause="oom"}[1h]) or max_over_time(kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q}[1h]))` $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container | query }} The latest kill was in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ range printf `topk(1, kube_lifecycle_container_oom_memory_limit_bytes{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q} > 0)` $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container | query }} Its memory limit was {{ .Value | humanize1024 }}B.{{ end }}{{ range printf `topk(1, kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q} unless on (container) kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q, cause="oom"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container | query }} A process in it was killed, which need not have restarted it.{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A container was killed for running out of memory.

      - alert: KubeLifecycleContainerCrashing
        expr: |-
          max by (cluster, namespace, workload_type, workload, container, shared_cause) (kube_lifecycle_container_problem_crashes) >= 3
          and on (cluster, namespace, workload_type, workload) kube_lifecycle_workload_problem_seconds{reason=~"crash"} >= 180
          or -max by (cluster, namespace, workload_type, workload, container, shared_cause) (ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has crashed {{ $value }} times in a row.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q, cause=~"oom|start_error|probe|error|completed"}[1h]))` $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container | query }} The latest crash had exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ range printf `topk(1, increase(kube_lifecycle_container_hook_failures_total{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q, hook="poststart"}[15m]) > 0)` $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container | query }} Its {{ .Labels.hook }} hook failed.{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A container keeps exiting and being restarted.

      - alert: KubeLifecycleContainerKilledAfterGrace
        expr: |-
          max by (cluster, namespace, workload_type, workload, container) (sum by (cluster, namespace, workload_type, workload, container, exporter_replica) (increase(kube_lifecycle_container_exits_total{cause="grace_expired", container_type!="ephemeral"}[30m]))) > 0
        labels:
          severity: info
        annotations:
          description: >-
            Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} was still running when its grace period ended, and got SIGKILL.{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, container=%q, cause="grace_expired"}[30m]))` $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.container | query }} The latest kill was in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A container did not stop within its grace period.
