# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-pods
    rules:
      - alert: KubeLifecyclePodCannotStart
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause) (kube_lifecycle_workload_problem_seconds{reason=~"config|mount|sandbox"}) > 180
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecyclePodCannotStart", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has been unable to start for {{ $value | humanizeDuration }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason=~"config|mount|sandbox"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} The reason is {{ .Labels.reason }}{{ if .Labels.detail }} ({{ .Labels.detail }}{{ with .Labels.by }}: {{ . }}{{ end }}){{ end }}{{ if .Labels.pod }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}{{ end }}.{{ if .Labels.cause }} Container {{ .Labels.container }} last ended with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}.{{ end }}{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A pod has a node, but cannot start there.

      - alert: KubeLifecyclePodUnschedulable
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause) (kube_lifecycle_workload_problem_seconds{reason=~"resources|volume|placement"}) > 600
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecyclePodUnschedulable", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has had no node for {{ $value | humanizeDuration }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason=~"resources|volume|placement"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} The reason is {{ .Labels.reason }}{{ if .Labels.detail }} ({{ .Labels.detail }}{{ with .Labels.by }}: {{ . }}{{ end }}){{ end }}{{ if .Labels.pod }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}{{ end }}.{{ if .Labels.cause }} Container {{ .Labels.container }} last ended with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}.{{ end }}{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A pod fits on no node.

      - alert: KubeLifecyclePodCreationBlocked
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause) (kube_lifecycle_workload_problem_seconds{reason=~"creation_blocked"}) > 300
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecyclePodCreationBlocked", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}The controller of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has been unable to create a pod for {{ $value | humanizeDuration }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason="creation_blocked"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It is refused for the reason {{ .Labels.detail }}{{ with .Labels.by }} ({{ . }}){{ end }}.{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A controller cannot create its pods.

      - alert: KubeLifecyclePodStuckStarting
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause, phase) (kube_lifecycle_workload_problem_detail_seconds{reason=~"starting|gated"}) > 900
          or -max by (cluster, namespace, workload_type, workload, shared_cause, phase) (ALERTS{alertname="KubeLifecyclePodStuckStarting", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} has been starting for {{ $value | humanizeDuration }}{{ with $labels.phase }}, and is in the {{ . }} phase{{ end }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason=~"starting|gated"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} The reason is {{ .Labels.reason }}{{ if .Labels.detail }} ({{ .Labels.detail }}{{ with .Labels.by }}: {{ . }}{{ end }}){{ end }}{{ if .Labels.pod }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}{{ end }}.{{ if .Labels.cause }} Container {{ .Labels.container }} last ended with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}.{{ end }}{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A pod has not become ready.

      - alert: KubeLifecyclePodStuckTerminating
        expr: |-
          max by (cluster, namespace, workload_type, workload, shared_cause, blocked_by) (kube_lifecycle_workload_problem_detail_seconds{reason=~"terminating"}) > 300
          or -max by (cluster, namespace, workload_type, workload, shared_cause, blocked_by) (ALERTS{alertname="KubeLifecyclePodStuckTerminating", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 2m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}A pod of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is {{ $value | humanizeDuration }} past its deletion deadline, blocked by its {{ $labels.blocked_by }}.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason="terminating"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It is pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.detail }}, with the finalizer {{ . }}{{ end }}.{{ end }}{{ range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ .Labels.revision }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A deleted pod has not gone away.
