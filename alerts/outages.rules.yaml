# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-outages
    rules:
      - alert: KubeLifecycleWorkloadDown
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause) (kube_lifecycle_workload_down_seconds >= 120)
          and on (cluster, namespace, workload_type, workload) (
            kube_lifecycle_workload_wanted_pods
            or on (cluster, namespace, workload_type, workload) group by (cluster, namespace, workload_type, workload) (kube_lifecycle_workload_down_seconds)
          ) > 0
          or 0 * max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"})
            and on (cluster, namespace, workload_type, workload) kube_lifecycle_pods_unready > 0
            unless on (cluster, namespace, workload_type, workload) kube_lifecycle_pods_ready > 0
            unless on (cluster, namespace, workload_type, workload) kube_lifecycle_workload_down_seconds >= 120
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}The {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} {{ if $value }}has been down for {{ $value | humanizeDuration }}{{ else }}has no Ready pod{{ end }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk(1, kube_lifecycle_workload_wanted_pods{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It has 0 of {{ .Value }} pods Ready.{{ end }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, state="down"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} The reason is {{ .Labels.reason }}{{ if .Labels.detail }} ({{ .Labels.detail }}{{ with .Labels.by }}: {{ . }}{{ end }}){{ end }}{{ if .Labels.pod }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}{{ end }}.{{ if .Labels.cause }} Container {{ .Labels.container }} last ended with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}.{{ end }}{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            No pod of a workload is Ready.
