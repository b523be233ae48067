# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-jobs
    rules:
      - alert: KubeLifecycleJobFailed
        expr: |-
          group by (cluster, namespace, workload_type, workload, shared_cause) (kube_lifecycle_workload_problem_seconds{reason=~"job_failed"} >= 60) > 0
          or -max by (cluster, namespace, workload_type, workload, shared_cause) (ALERTS{alertname="KubeLifecycleJobFailed", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods", watched_namespace=""} == 1
            unless on (cluster, namespace) label_replace(kube_lifecycle_exporter_watch_up{resource="pods"} == 1, "namespace", "$1", "watched_namespace", "(.*)")
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} is taken to be as it was.{{ else }}The latest run of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} failed.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, reason="job_failed", detail="deadline"})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} It ran past its deadline.{{ end }}{{ range printf `topk(1, kube_lifecycle_job_last_failure_info{cluster=%q, namespace=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} Pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }} ended with cause {{ .Labels.cause }}{{ with .Labels.by }}, by {{ . }}{{ end }}{{ if .Labels.exit_code }}, and exit code {{ .Labels.exit_code }} in container {{ .Labels.container }}{{ end }}.{{ end }}{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            A Job has failed.

      - alert: KubeLifecycleBatchPodsFailing
        expr: |-
          (
            max_over_time(
              max by (cluster, namespace, workload_type, workload) (
                sum by (cluster, namespace, workload_type, workload, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[1h]))
                unless (
                  sum by (cluster, namespace, workload_type, workload, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{outcome="succeeded"}[1h]))
                  > 3 * sum by (cluster, namespace, workload_type, workload, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[1h]))
                )
              )[20m:1m]
            )
            unless on (cluster, namespace, workload_type, workload) (
              increase(kube_lifecycle_job_outcomes_total{outcome="succeeded"}[1h]) > 0
              unless on (cluster, namespace, workload_type, workload) kube_lifecycle_job_last_failure_timestamp_seconds
              unless on (cluster, namespace, workload_type, workload) increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[3m]) > 0
            )
          )
          * on (cluster, namespace, workload_type, workload) group_left (shared_cause) group by (cluster, namespace, workload_type, workload, shared_cause) (
            topk by (cluster, namespace, workload_type, workload) (
              1, max by (cluster, namespace, workload_type, workload, shared_cause) (
                max_over_time(kube_lifecycle_workload_problem_seconds{reason=~"failed_pods|job_failed|crash", shared_cause="widespread"}[1h])
                or max_over_time(kube_lifecycle_workload_problem_seconds{reason=~"failed_pods|job_failed|crash", shared_cause="widespread"}[1h] offset 20m)
              )
            )
            or on (cluster, namespace, workload_type, workload) last_over_time(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline"}[1h])
          ) >= 3
        for: 5m
        labels:
          severity: warning
        annotations:
          description: >-
            About {{ $value | printf "%.0f" }} pods of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} failed in the last hour, at least a quarter of those that finished.{{ with $labels.shared_cause }} It has the shared cause {{ . }}.{{ else }}{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload_type=%q, workload=%q, cause!~"completed|node"}[1h]))` $labels.cluster $labels.namespace $labels.workload_type $labels.workload | query }} Container {{ .Labels.container }} last failed with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}{{ end }} Run: kube-lifecycle-exporter why {{ $labels.workload_type }}/{{ $labels.workload }} -n {{ $labels.namespace }}
          summary: >-
            Pods that should run to completion are failing.
