# Generated from deploy/mixin/alerts/, which explains each rule. Do not edit.
groups:
  - name: kube-lifecycle-causes
    rules:
      - alert: KubeLifecycleNodeLost
        expr: |-
          max by (cluster, node) (kube_lifecycle_node_lost_seconds) > 300
          or max by (cluster, node) (
            label_replace(kube_lifecycle_shared_cause_down_seconds{shared_cause="node"} >= 120
            or 0 * (kube_lifecycle_shared_cause_lasting_workloads{shared_cause="node"} > 0), "node", "$1", "subject", "(.*)")
          )
          or -max by (cluster, node) (ALERTS{alertname="KubeLifecycleNodeLost", alertstate="firing"})
            and on (cluster) last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h])
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods"} == 1
        keep_firing_for: 3m
        labels:
          severity: warning
          shared_cause: node
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so node {{ $labels.node }} is taken to be as it was.{{ else }}Node {{ $labels.node }} was lost or rebooted{{ if $value }} at least {{ $value | humanizeDuration }} ago, and its pods are not back{{ end }}.{{ range printf `topk(3, max by (namespace, pod) (kube_lifecycle_workload_problem_detail_seconds{cluster=%q, node=%q, reason="node"}))` $labels.cluster $labels.node | query }} It has pod {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ range printf `topk(3, max by (namespace, pod) (kube_lifecycle_workload_problem_detail_seconds{cluster=%q, node=%q, reason="job_failed", cause="node"}))` $labels.cluster $labels.node | query }} That ended pod {{ .Labels.namespace }}/{{ .Labels.pod }}, whose Job failed.{{ end }}{{ end }} Run: kube-lifecycle-exporter why node/{{ $labels.node }}
          summary: >-
            A node has stopped working under its pods.

      - alert: KubeLifecycleNodeRebooting
        expr: |-
          max by (cluster, node) (increase(kube_lifecycle_node_reboots_total[1h])) >= 3
        labels:
          severity: warning
          shared_cause: node
        annotations:
          description: >-
            Node {{ $labels.node }} rebooted about {{ $value | printf "%.0f" }} times in the last hour. Run: kube-lifecycle-exporter why node/{{ $labels.node }}
          summary: >-
            A node keeps rebooting.

      - alert: KubeLifecycleRegistryFailing
        expr: |-
          max by (cluster, registry) (
            label_replace(kube_lifecycle_shared_cause_workloads{shared_cause="registry"}
            and on (cluster, shared_cause, subject) (kube_lifecycle_shared_cause_lasting_workloads > 0 or kube_lifecycle_shared_cause_down_seconds >= 120), "registry", "$1", "subject", "(.*)")
          ) >= 3
          or -max by (cluster, registry) (ALERTS{alertname="KubeLifecycleRegistryFailing", alertstate="firing"})
            and on (cluster) last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h])
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods"} == 1
        keep_firing_for: 3m
        labels:
          severity: warning
          shared_cause: registry
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so registry {{ $labels.registry }} is taken to be as it was.{{ else }}{{ $value }} workloads are waiting for images after failing to pull from {{ $labels.registry }}.{{ end }} Run: kube-lifecycle-exporter status -A
          summary: >-
            Several workloads cannot pull from one registry.

      - alert: KubeLifecycleManyWorkloadsFailing
        expr: |-
          max by (cluster, shared_cause, subject) (
            kube_lifecycle_shared_cause_workloads{shared_cause!~"node|registry"}
            and on (cluster, shared_cause, subject) (kube_lifecycle_shared_cause_lasting_workloads > 0 or kube_lifecycle_shared_cause_down_seconds >= 120)
          ) > 0
          or -max by (cluster, shared_cause, subject) (ALERTS{alertname="KubeLifecycleManyWorkloadsFailing", alertstate="firing"})
            and on (cluster) last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h])
            unless on (cluster) kube_lifecycle_exporter_watch_up{resource="pods"} == 1
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          description: >-
            {{ if lt $value 0.0 }}No exporter sees the cluster, so the shared cause {{ $labels.shared_cause }} is taken to be as it was.{{ else }}{{ $value }} workloads {{ if eq $labels.shared_cause "admission" }}have their pods refused by the webhook {{ $labels.subject }}{{ end }}{{ if eq $labels.shared_cause "capacity" }}find no node with room{{ with $labels.subject }}, for lack of {{ . }}{{ end }}{{ end }}{{ if eq $labels.shared_cause "mount" }}cannot mount a volume{{ with $labels.subject }} on node {{ . }}{{ end }}{{ end }}{{ if eq $labels.shared_cause "sandbox" }}cannot get a sandbox or its network{{ with $labels.subject }} on node {{ . }}{{ end }}{{ end }}{{ if eq $labels.shared_cause "widespread" }}began to fail within minutes of each other. Look for what they share{{ end }}.{{ end }} Run: kube-lifecycle-exporter status -A
          summary: >-
            Many workloads fail for one cause.

      - alert: KubeLifecycleVictimsKeepChanging
        expr: |-
          (
            max by (cluster, shared_cause) (kube_lifecycle_shared_cause_waves) > 0
            or max by (cluster, shared_cause) (last_over_time(kube_lifecycle_shared_cause_waves[2h]))
          ) > 3
        labels:
          severity: info
        annotations:
          description: >-
            The victims of the shared cause {{ $labels.shared_cause }} have changed {{ $value }} times. Run: kube-lifecycle-exporter status -A
          summary: >-
            A shared cause has been told often enough.
