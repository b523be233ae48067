# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-images
    rules:
      - alert: KubeLifecycleImagePullFailing
        expr: |-
          max by (cluster, namespace, workload_type, workload, container, registry, shared_cause) (
            kube_lifecycle_workload_problem_detail_seconds{reason="image", detail=~"auth|not_found|platform|invalid_name|never_pull"} >= 180
            or kube_lifecycle_workload_problem_detail_seconds{reason="image", shared_cause="registry"} >= 180
            or kube_lifecycle_workload_problem_detail_seconds{reason="image"} >= 180 + 420
          )
          and on (cluster, namespace, workload_type, workload) sum by (cluster, namespace, workload_type, workload, exporter_replica) (kube_lifecycle_pods_unready{reason="image"}) > 0
          or -max by (cluster, namespace, workload_type, workload, container, registry, shared_cause) (ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}Container {{ $labels.container }} of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has waited {{ $value | humanizeDuration }} for its image.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason="image"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} The reason is {{ .Labels.reason }}{{ if .Labels.detail }} ({{ .Labels.detail }}{{ with .Labels.by }}: {{ . }}{{ end }}){{ end }}{{ if .Labels.pod }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}{{ end }}.{{ if .Labels.cause }} Container {{ .Labels.container }} last ended with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}.{{ end }}{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A container cannot get its image.

      - alert: KubeLifecycleImagePullSlow
        expr: |-
          max by (cluster, namespace, workload_type, workload, registry) (
            sum by (cluster, namespace, workload_type, workload, registry, exporter_replica) (increase(kube_lifecycle_image_pull_duration_seconds_sum[1h]))
            / (sum by (cluster, namespace, workload_type, workload, registry, exporter_replica) (increase(kube_lifecycle_image_pull_duration_seconds_count[1h])) > 1.5)
          ) > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          description: >-
            Pulls from {{ $labels.registry }} for {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} took {{ $value | humanizeDuration }} on average in the last hour. Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A workload's images take long to pull.
