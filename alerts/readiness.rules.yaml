# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-readiness
    rules:
      - alert: KubeLifecyclePodNotReady
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause) (
            kube_lifecycle_workload_problem_seconds{reason=~"probe|gate"}
            or kube_lifecycle_workload_problem_seconds{reason=~"crash"} unless on (cluster, namespace, workload_type, workload) kube_lifecycle_container_crash_streak
          ) > 300
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has not been Ready for {{ $value | humanizeDuration }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason=~"probe|gate|crash"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} The reason is {{ .Labels.reason }}{{ if .Labels.detail }} ({{ .Labels.detail }}{{ with .Labels.by }}: {{ . }}{{ end }}){{ end }}{{ if .Labels.pod }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}{{ end }}.{{ if .Labels.cause }} Container {{ .Labels.container }} last ended with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}.{{ end }}{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A pod has stopped being Ready.

      - alert: KubeLifecycleRolloutStalled
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause) (kube_lifecycle_rollout_stalled_seconds{reason="starting"}) > 0
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecycleRolloutStalled", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}A pod of the newest revision of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has run for {{ $value | humanizeDuration }} without becoming Ready.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk(1, kube_lifecycle_rollout_stalled_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It is pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}, of revision {{ .Labels.revision }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ with .Labels.detail }} Its probe or gate fails with {{ . }}.{{ end }}{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A rollout's pods do not become Ready.

      - alert: KubeLifecycleReadinessFlapping
        expr: |-
          (
            count_over_time(group by (cluster, namespace, workload_type, workload) (kube_lifecycle_pod_readiness_losses_total{reason="probe"} > kube_lifecycle_pod_readiness_losses_total{reason="probe"} offset 1m)[10m:1m])
            unless
            (
              max by (cluster, namespace, workload_type, workload) (sum by (cluster, namespace, workload_type, workload, exporter_replica) (increase(kube_lifecycle_pod_readiness_losses_total{reason="probe"}[1h])))
              <= 1.25 * max by (cluster, namespace, workload_type, workload) (
                sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                  max_over_time(kube_lifecycle_pods_ready[1h])
                  or max_over_time(kube_lifecycle_pods_unready{reason="probe"}[1h])
                )
              )
            )
          )
          * on (cluster, namespace, workload_type, workload) group_left (shared_cause) group by (cluster, namespace, workload_type, workload, shared_cause) (
            topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, shared_cause) (max_over_time(kube_lifecycle_workload_problem_seconds{reason=~"probe", shared_cause!=""}[10m])))
            or on (cluster, namespace, workload_type, workload) last_over_time(kube_lifecycle_pod_readiness_losses_total{reason="probe"}[10m])
          ) >= 4
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            Pods of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} lost readiness to their probe in {{ $value }} of the last 10 minutes.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk(1, last_over_time(kube_lifecycle_pod_unready_oldest_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason="probe"}[10m]))` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} One of them is pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A workload's pods keep losing readiness.
