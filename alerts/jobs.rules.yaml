# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-jobs
    rules:
      - alert: KubeLifecycleJobFailed
        expr: |-
          group by (cluster, namespace, workload_type, workload) (
            kube_lifecycle_job_last_failure_timestamp_seconds
          ) > 0
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            The latest run of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} failed{{ range printf `topk(1, kube_lifecycle_job_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q})` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }}{{ if eq .Labels.outcome "deadline" }}, because it ran past its deadline{{ end }}{{ end }}.{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, cause!~"completed|node"}[1h]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} Container {{ .Labels.container }} last failed with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclejobfailed
          summary: >-
            A Job has failed.

      - alert: KubeLifecycleBatchPodsFailing
        expr: |-
          (
            max_over_time(
              max by (cluster, namespace, workload_type, workload) (
                sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                  increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[1h])
                )
                unless
                (
                  sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                    increase(kube_lifecycle_pod_outcomes_total{outcome="succeeded"}[1h])
                  )
                  > 3 *
                  sum by (cluster, namespace, workload_type, workload, exporter_replica) (
                    increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[1h])
                  )
                )
              )[20m:1m]
            )
            unless on (cluster, namespace, workload, workload_type)
            (
              increase(kube_lifecycle_job_outcomes_total{outcome="succeeded"}[1h]) > 0
              unless on (cluster, namespace, workload, workload_type)
              kube_lifecycle_job_last_failure_timestamp_seconds
              unless on (cluster, namespace, workload, workload_type)
              increase(kube_lifecycle_pod_outcomes_total{outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[3m]) > 0
            )
          ) >= 3
        for: 5m
        labels:
          severity: warning
        annotations:
          description: >-
            About {{ $value | printf "%.0f" }} pods of {{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }} failed in the last hour, at least a quarter of those that finished.{{ range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{cluster=%q, namespace=%q, workload=%q, workload_type=%q, cause!~"completed|node"}[1h]))` $labels.cluster $labels.namespace $labels.workload $labels.workload_type | query }} Container {{ .Labels.container }} last failed with exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}{{ with .Labels.detail }} ({{ . }}){{ end }}, in pod {{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}{{ with .Labels.image }}, with image {{ . }}{{ end }}.{{ end }}
          runbook_url: >-
            docs/runbooks.md#kubelifecyclebatchpodsfailing
          summary: >-
            Pods that should run to completion are failing.
