{{/* Generated from deploy/mixin/ by deploy/generate. Do not edit. */}}

{{- define "kube-lifecycle-exporter.alertDefaults" -}}
KubeLifecycleBatchPodsFailing: {"for": "5m", "threshold": "3", "window": "1h"}
KubeLifecycleContainerCrashing: {"for": "3m", "threshold": "3"}
KubeLifecycleContainerKilledAfterGrace: {"threshold": "0", "window": "30m"}
KubeLifecycleContainerOOMKilled: {"threshold": "0", "window": "1h"}
KubeLifecycleExporterAbsent: {"for": "10m", "threshold": "0"}
KubeLifecycleExporterBlind: {"for": "5m", "threshold": "0.5", "window": "10m"}
KubeLifecycleExporterCannotSaveState: {"for": "5m", "threshold": "0"}
KubeLifecycleExporterDroppingData: {"for": "5m", "threshold": "0", "window": "30m"}
KubeLifecycleExporterFoldingSeries: {"for": "5m", "threshold": "0", "window": "1h"}
KubeLifecycleExporterLostState: {"threshold": "0", "window": "1h"}
KubeLifecycleExporterVanished: {"for": "15m", "threshold": "0", "window": "6h"}
KubeLifecycleImagePullFailing: {"for": "3m", "threshold": "0", "window": "7m"}
KubeLifecycleImagePullSlow: {"for": "5m", "threshold": "300", "window": "1h"}
KubeLifecycleJobFailed: {"for": "1m", "threshold": "0"}
KubeLifecycleManyWorkloadsFailing: {"threshold": "0"}
KubeLifecycleNodeLost: {"threshold": "300"}
KubeLifecycleNodeRebooting: {"threshold": "3", "window": "1h"}
KubeLifecyclePodCannotStart: {"threshold": "180"}
KubeLifecyclePodCreationBlocked: {"threshold": "300"}
KubeLifecyclePodNotReady: {"threshold": "300"}
KubeLifecyclePodStuckStarting: {"threshold": "900"}
KubeLifecyclePodStuckTerminating: {"threshold": "300"}
KubeLifecyclePodUnschedulable: {"threshold": "600"}
KubeLifecyclePodsDisrupted: {"threshold": "5", "window": "30m"}
KubeLifecyclePodsEvictedOrRejected: {"for": "5m", "threshold": "5", "window": "30m"}
KubeLifecycleReadinessFlapping: {"threshold": "4", "window": "10m"}
KubeLifecycleRegistryFailing: {"threshold": "3"}
KubeLifecycleRolloutStalled: {"threshold": "0"}
KubeLifecycleVictimsKeepChanging: {"threshold": "3", "window": "2h"}
KubeLifecycleWorkloadDown: {"for": "2m", "threshold": "0"}
{{- end -}}

{{- define "kube-lifecycle-exporter.ruleGroups" -}}
groups:
  - name: kube-lifecycle-outages
    rules:
      - alert: KubeLifecycleWorkloadDown
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (kube_lifecycle_workload_down_seconds{{ .onlySelector }} >= {{ .alerts.KubeLifecycleWorkloadDown.for.seconds }})
          and on (cluster, {{ .namespaceLabel }}, workload_type, workload) (
            kube_lifecycle_workload_wanted_pods{{ .onlySelector }}
            or on (cluster, {{ .namespaceLabel }}, workload_type, workload) group by (cluster, {{ .namespaceLabel }}, workload_type, workload) (kube_lifecycle_workload_down_seconds{{ .onlySelector }})
          ) > {{ .alerts.KubeLifecycleWorkloadDown.threshold }}
          or 0 * max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"})
            and on (cluster, {{ .namespaceLabel }}, workload_type, workload) kube_lifecycle_pods_unready{{ .onlySelector }} > 0
            unless on (cluster, {{ .namespaceLabel }}, workload_type, workload) kube_lifecycle_pods_ready{{ .onlySelector }} > 0
            unless on (cluster, {{ .namespaceLabel }}, workload_type, workload) kube_lifecycle_workload_down_seconds{{ .onlySelector }} >= {{ .alerts.KubeLifecycleWorkloadDown.for.seconds }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 3m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}The {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} {{ "{{" }} if $value }}has been down for {{ "{{" }} $value | humanizeDuration }}{{ "{{" }} else }}has no Ready pod{{ "{{" }} end }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, kube_lifecycle_workload_wanted_pods{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It has 0 of {{ "{{" }} .Value }} pods Ready.{{ "{{" }} end }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, state="down"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The reason is {{ "{{" }} .Labels.reason }}{{ "{{" }} if .Labels.detail }} ({{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }}: {{ "{{" }} . }}{{ "{{" }} end }}){{ "{{" }} end }}{{ "{{" }} if .Labels.pod }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}.{{ "{{" }} if .Labels.cause }} Container {{ "{{" }} .Labels.container }} last ended with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleworkloaddown
          {{- end }}
          summary: |-
            No pod of a workload is Ready.
  - name: kube-lifecycle-causes
    rules:
      - alert: KubeLifecycleNodeLost
        expr: |-
          max by (cluster, node) (kube_lifecycle_node_lost_seconds{{ .onlySelector }}) > {{ .alerts.KubeLifecycleNodeLost.threshold }}
          or max by (cluster, node) (
            label_replace(kube_lifecycle_shared_cause_down_seconds{{ .braceAndSelector }}shared_cause="node"} >= {{ .alerts.KubeLifecycleWorkloadDown.for.seconds }}
            or 0 * (kube_lifecycle_shared_cause_lasting_workloads{{ .braceAndSelector }}shared_cause="node"} > 0), "node", "$1", "subject", "(.*)")
          )
          or -max by (cluster, node) (ALERTS{alertname="KubeLifecycleNodeLost", alertstate="firing"})
            and on (cluster) last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}])
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1
        {{- if .keepFiringFor }}
        keep_firing_for: 3m
        {{- end }}
        labels:
          severity: |-
            warning
          shared_cause: |-
            node
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-nodes?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.node }}&var-node={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so node {{ "{{" }} $labels.node }} is taken to be as it was.{{ "{{" }} else }}Node {{ "{{" }} $labels.node }} was lost or rebooted{{ "{{" }} if $value }} at least {{ "{{" }} $value | humanizeDuration }} ago, and its pods are not back{{ "{{" }} end }}.{{ "{{" }} range printf `topk(3, max by ({{ .namespaceLabel }}, pod) (kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, node=%q, reason="node"}))` $labels.cluster $labels.node | query }} It has pod {{ "{{" }} .Labels.{{ .namespaceLabel }} }}/{{ "{{" }} .Labels.pod }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(3, max by ({{ .namespaceLabel }}, pod) (kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, node=%q, reason="job_failed", cause="node"}))` $labels.cluster $labels.node | query }} That ended pod {{ "{{" }} .Labels.{{ .namespaceLabel }} }}/{{ "{{" }} .Labels.pod }}, whose Job failed.{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why node/{{ "{{" }} $labels.node }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclenodelost
          {{- end }}
          summary: |-
            A node has stopped working under its pods.
      - alert: KubeLifecycleNodeRebooting
        expr: |-
          max by (cluster, node) (increase(kube_lifecycle_node_reboots_total{{ .onlySelector }}[{{ .alerts.KubeLifecycleNodeRebooting.window.text }}])) >= {{ .alerts.KubeLifecycleNodeRebooting.threshold }}
        labels:
          severity: |-
            warning
          shared_cause: |-
            node
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-nodes?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.node }}&var-node={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Node {{ "{{" }} $labels.node }} rebooted about {{ "{{" }} $value | printf "%.0f" }} times in the last {{ .alerts.KubeLifecycleNodeRebooting.window.words }}. Run: kube-lifecycle-exporter why node/{{ "{{" }} $labels.node }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclenoderebooting
          {{- end }}
          summary: |-
            A node keeps rebooting.
      - alert: KubeLifecycleRegistryFailing
        expr: |-
          max by (cluster, registry) (
            label_replace(kube_lifecycle_shared_cause_workloads{{ .braceAndSelector }}shared_cause="registry"}
            and on (cluster, shared_cause, subject) (kube_lifecycle_shared_cause_lasting_workloads{{ .onlySelector }} > 0 or kube_lifecycle_shared_cause_down_seconds{{ .onlySelector }} >= {{ .alerts.KubeLifecycleWorkloadDown.for.seconds }}), "registry", "$1", "subject", "(.*)")
          ) >= {{ .alerts.KubeLifecycleRegistryFailing.threshold }}
          or -max by (cluster, registry) (ALERTS{alertname="KubeLifecycleRegistryFailing", alertstate="firing"})
            and on (cluster) last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}])
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1
        {{- if .keepFiringFor }}
        keep_firing_for: 3m
        {{- end }}
        labels:
          severity: |-
            warning
          shared_cause: |-
            registry
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-overview?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so registry {{ "{{" }} $labels.registry }} is taken to be as it was.{{ "{{" }} else }}{{ "{{" }} $value }} workloads are waiting for images after failing to pull from {{ "{{" }} $labels.registry }}.{{ "{{" }} end }} Run: kube-lifecycle-exporter status -A
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleregistryfailing
          {{- end }}
          summary: |-
            Several workloads cannot pull from one registry.
      - alert: KubeLifecycleManyWorkloadsFailing
        expr: |-
          max by (cluster, shared_cause, subject) (
            kube_lifecycle_shared_cause_workloads{{ .braceAndSelector }}shared_cause!~"node|registry"}
            and on (cluster, shared_cause, subject) (kube_lifecycle_shared_cause_lasting_workloads{{ .onlySelector }} > 0 or kube_lifecycle_shared_cause_down_seconds{{ .onlySelector }} >= {{ .alerts.KubeLifecycleWorkloadDown.for.seconds }})
          ) > {{ .alerts.KubeLifecycleManyWorkloadsFailing.threshold }}
          or -max by (cluster, shared_cause, subject) (ALERTS{alertname="KubeLifecycleManyWorkloadsFailing", alertstate="firing"})
            and on (cluster) last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}])
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1
        {{- if .keepFiringFor }}
        keep_firing_for: 3m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-overview?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so the shared cause {{ "{{" }} $labels.shared_cause }} is taken to be as it was.{{ "{{" }} else }}{{ "{{" }} $value }} workloads {{ "{{" }} if eq $labels.shared_cause "admission" }}have their pods refused by the webhook {{ "{{" }} $labels.subject }}{{ "{{" }} end }}{{ "{{" }} if eq $labels.shared_cause "capacity" }}find no node with room{{ "{{" }} with $labels.subject }}, for lack of {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} if eq $labels.shared_cause "mount" }}cannot mount a volume{{ "{{" }} with $labels.subject }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} if eq $labels.shared_cause "sandbox" }}cannot get a sandbox or its network{{ "{{" }} with $labels.subject }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} if eq $labels.shared_cause "widespread" }}began to fail within minutes of each other. Look for what they share{{ "{{" }} end }}.{{ "{{" }} end }} Run: kube-lifecycle-exporter status -A
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclemanyworkloadsfailing
          {{- end }}
          summary: |-
            Many workloads fail for one cause.
      - alert: KubeLifecycleVictimsKeepChanging
        expr: |-
          (
            max by (cluster, shared_cause) (kube_lifecycle_shared_cause_waves{{ .onlySelector }}) > 0
            or max by (cluster, shared_cause) (last_over_time(kube_lifecycle_shared_cause_waves{{ .onlySelector }}[{{ .alerts.KubeLifecycleVictimsKeepChanging.window.text }}]))
          ) > {{ .alerts.KubeLifecycleVictimsKeepChanging.threshold }}
        labels:
          severity: |-
            info
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-overview?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            The victims of the shared cause {{ "{{" }} $labels.shared_cause }} have changed {{ "{{" }} $value }} times. Run: kube-lifecycle-exporter status -A
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclevictimskeepchanging
          {{- end }}
          summary: |-
            A shared cause has been told often enough.
  - name: kube-lifecycle-containers
    rules:
      - alert: KubeLifecycleContainerOOMKilled
        expr: |-
          (
            max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container) (
              sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, exporter_replica) (increase(kube_lifecycle_container_oom_kills_total{{ .braceAndSelector }}container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]))
              or label_replace(sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, exporter_replica) (increase(kube_lifecycle_container_process_oom_kills_total{{ .braceAndSelector }}container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}])), "of", "processes", "", "")
            ) > 0
            or group by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container) (time() - (max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cause="oom", container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]) or max_over_time(kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{{ .braceAndSelector }}container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}])) < {{ .alerts.KubeLifecycleContainerOOMKilled.window.seconds }})
          )
          * on (cluster, {{ .namespaceLabel }}, workload_type, workload) group_left (shared_cause) group by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (
            topk by (cluster, {{ .namespaceLabel }}, workload_type, workload) (1, max by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (max_over_time(kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"crash", shared_cause!=""}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}])))
            or on (cluster, {{ .namespaceLabel }}, workload_type, workload) (increase(kube_lifecycle_container_oom_kills_total{{ .braceAndSelector }}container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]) or increase(kube_lifecycle_container_process_oom_kills_total{{ .braceAndSelector }}container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]) or max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cause="oom", container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]) or max_over_time(kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{{ .braceAndSelector }}container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]))
          ) > {{ .alerts.KubeLifecycleContainerOOMKilled.threshold }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Container {{ "{{" }} $labels.container }} of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} was OOM-killed in the last {{ .alerts.KubeLifecycleContainerOOMKilled.window.words }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q, cause="oom"}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]) or max_over_time(kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q}[{{ .alerts.KubeLifecycleContainerOOMKilled.window.text }}]))` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container | query }} The latest kill was in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_container_oom_memory_limit_bytes{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q} > 0)` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container | query }} Its memory limit was {{ "{{" }} .Value | humanize1024 }}B.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_container_last_process_oom_kill_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q} unless on (container) kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q, cause="oom"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container | query }} A process in it was killed, which need not have restarted it.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclecontaineroomkilled
          {{- end }}
          summary: |-
            A container was killed for running out of memory.
      - alert: KubeLifecycleContainerCrashing
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, shared_cause) (kube_lifecycle_container_problem_crashes{{ .onlySelector }}) >= {{ .alerts.KubeLifecycleContainerCrashing.threshold }}
          and on (cluster, {{ .namespaceLabel }}, workload_type, workload) kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"crash"} >= {{ .alerts.KubeLifecycleContainerCrashing.for.seconds }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, shared_cause) (ALERTS{alertname="KubeLifecycleContainerCrashing", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}Container {{ "{{" }} $labels.container }} of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has crashed {{ "{{" }} $value }} times in a row.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q, cause=~"oom|start_error|probe|error|completed"}[1h]))` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container | query }} The latest crash had exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}{{ "{{" }} with .Labels.detail }} ({{ "{{" }} . }}){{ "{{" }} end }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, increase(kube_lifecycle_container_hook_failures_total{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q, hook="poststart"}[15m]) > 0)` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container | query }} Its {{ "{{" }} .Labels.hook }} hook failed.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclecontainercrashing
          {{- end }}
          summary: |-
            A container keeps exiting and being restarted.
      - alert: KubeLifecycleContainerKilledAfterGrace
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container) (sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, exporter_replica) (increase(kube_lifecycle_container_exits_total{{ .braceAndSelector }}cause="grace_expired", container_type!="ephemeral"}[{{ .alerts.KubeLifecycleContainerKilledAfterGrace.window.text }}]))) > {{ .alerts.KubeLifecycleContainerKilledAfterGrace.threshold }}
        labels:
          severity: |-
            info
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Container {{ "{{" }} $labels.container }} of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} was still running when its grace period ended, and got SIGKILL.{{ "{{" }} range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, container=%q, cause="grace_expired"}[{{ .alerts.KubeLifecycleContainerKilledAfterGrace.window.text }}]))` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload $labels.container | query }} The latest kill was in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclecontainerkilledaftergrace
          {{- end }}
          summary: |-
            A container did not stop within its grace period.
  - name: kube-lifecycle-readiness
    rules:
      - alert: KubeLifecyclePodNotReady
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (
            kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"probe|gate"}
            or kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"crash"} unless on (cluster, {{ .namespaceLabel }}, workload_type, workload) kube_lifecycle_container_crash_streak{{ .onlySelector }}
          ) > {{ .alerts.KubeLifecyclePodNotReady.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecyclePodNotReady", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}A pod of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has not been Ready for {{ "{{" }} $value | humanizeDuration }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason=~"probe|gate|crash"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The reason is {{ "{{" }} .Labels.reason }}{{ "{{" }} if .Labels.detail }} ({{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }}: {{ "{{" }} . }}{{ "{{" }} end }}){{ "{{" }} end }}{{ "{{" }} if .Labels.pod }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}.{{ "{{" }} if .Labels.cause }} Container {{ "{{" }} .Labels.container }} last ended with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodnotready
          {{- end }}
          summary: |-
            A pod has stopped being Ready.
      - alert: KubeLifecycleRolloutStalled
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (kube_lifecycle_rollout_stalled_seconds{{ .braceAndSelector }}reason="starting"}) > {{ .alerts.KubeLifecycleRolloutStalled.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecycleRolloutStalled", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}A pod of the newest revision of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has run for {{ "{{" }} $value | humanizeDuration }} without becoming Ready.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, kube_lifecycle_rollout_stalled_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It is pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}, of revision {{ "{{" }} .Labels.revision }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} with .Labels.detail }} Its probe or gate fails with {{ "{{" }} . }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclerolloutstalled
          {{- end }}
          summary: |-
            A rollout's pods do not become Ready.
      - alert: KubeLifecycleReadinessFlapping
        expr: |-
          (
            count_over_time(group by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}) (kube_lifecycle_pod_readiness_losses_total{{ .braceAndSelector }}reason="probe"} > kube_lifecycle_pod_readiness_losses_total{{ .braceAndSelector }}reason="probe"} offset 1m)[{{ .alerts.KubeLifecycleReadinessFlapping.window.text }}:1m])
            unless
            (
              max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}) (sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, exporter_replica) (increase(kube_lifecycle_pod_readiness_losses_total{{ .braceAndSelector }}reason="probe"}[1h])))
              <= 1.25 * max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}) (
                sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, exporter_replica) (
                  max_over_time(kube_lifecycle_pods_ready{{ .onlySelector }}[1h])
                  or max_over_time(kube_lifecycle_pods_unready{{ .braceAndSelector }}reason="probe"}[1h])
                )
              )
            )
          )
          * on (cluster, {{ .namespaceLabel }}, workload_type, workload) group_left (shared_cause) group by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (
            topk by (cluster, {{ .namespaceLabel }}, workload_type, workload) (1, max by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (max_over_time(kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"probe", shared_cause!=""}[{{ .alerts.KubeLifecycleReadinessFlapping.window.text }}])))
            or on (cluster, {{ .namespaceLabel }}, workload_type, workload) last_over_time(kube_lifecycle_pod_readiness_losses_total{{ .braceAndSelector }}reason="probe"}[{{ .alerts.KubeLifecycleReadinessFlapping.window.text }}])
          ) >= {{ .alerts.KubeLifecycleReadinessFlapping.threshold }}
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Pods of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} lost readiness to their probe in {{ "{{" }} $value }} of the last {{ .alerts.KubeLifecycleReadinessFlapping.window.words }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, last_over_time(kube_lifecycle_pod_unready_oldest_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason="probe"}[{{ .alerts.KubeLifecycleReadinessFlapping.window.text }}]))` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} One of them is pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclereadinessflapping
          {{- end }}
          summary: |-
            A workload's pods keep losing readiness.
  - name: kube-lifecycle-pods
    rules:
      - alert: KubeLifecyclePodCannotStart
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"config|mount|sandbox"}) > {{ .alerts.KubeLifecyclePodCannotStart.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecyclePodCannotStart", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}A pod of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has been unable to start for {{ "{{" }} $value | humanizeDuration }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason=~"config|mount|sandbox"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The reason is {{ "{{" }} .Labels.reason }}{{ "{{" }} if .Labels.detail }} ({{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }}: {{ "{{" }} . }}{{ "{{" }} end }}){{ "{{" }} end }}{{ "{{" }} if .Labels.pod }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}.{{ "{{" }} if .Labels.cause }} Container {{ "{{" }} .Labels.container }} last ended with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodcannotstart
          {{- end }}
          summary: |-
            A pod has a node, but cannot start there.
      - alert: KubeLifecyclePodUnschedulable
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"resources|volume|placement"}) > {{ .alerts.KubeLifecyclePodUnschedulable.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecyclePodUnschedulable", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}A pod of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has had no node for {{ "{{" }} $value | humanizeDuration }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason=~"resources|volume|placement"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The reason is {{ "{{" }} .Labels.reason }}{{ "{{" }} if .Labels.detail }} ({{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }}: {{ "{{" }} . }}{{ "{{" }} end }}){{ "{{" }} end }}{{ "{{" }} if .Labels.pod }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}.{{ "{{" }} if .Labels.cause }} Container {{ "{{" }} .Labels.container }} last ended with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodunschedulable
          {{- end }}
          summary: |-
            A pod fits on no node.
      - alert: KubeLifecyclePodCreationBlocked
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"creation_blocked"}) > {{ .alerts.KubeLifecyclePodCreationBlocked.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecyclePodCreationBlocked", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}The controller of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has been unable to create a pod for {{ "{{" }} $value | humanizeDuration }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason="creation_blocked"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It is refused for the reason {{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }} ({{ "{{" }} . }}){{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodcreationblocked
          {{- end }}
          summary: |-
            A controller cannot create its pods.
      - alert: KubeLifecyclePodStuckStarting
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause, phase) (kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}reason=~"starting|gated"}) > {{ .alerts.KubeLifecyclePodStuckStarting.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause, phase) (ALERTS{alertname="KubeLifecyclePodStuckStarting", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}A pod of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has been starting for {{ "{{" }} $value | humanizeDuration }}{{ "{{" }} with $labels.phase }}, and is in the {{ "{{" }} . }} phase{{ "{{" }} end }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason=~"starting|gated"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The reason is {{ "{{" }} .Labels.reason }}{{ "{{" }} if .Labels.detail }} ({{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }}: {{ "{{" }} . }}{{ "{{" }} end }}){{ "{{" }} end }}{{ "{{" }} if .Labels.pod }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}.{{ "{{" }} if .Labels.cause }} Container {{ "{{" }} .Labels.container }} last ended with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodstuckstarting
          {{- end }}
          summary: |-
            A pod has not become ready.
      - alert: KubeLifecyclePodStuckTerminating
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause, blocked_by) (kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}reason=~"terminating"}) > {{ .alerts.KubeLifecyclePodStuckTerminating.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause, blocked_by) (ALERTS{alertname="KubeLifecyclePodStuckTerminating", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}A pod of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is {{ "{{" }} $value | humanizeDuration }} past its deletion deadline, blocked by its {{ "{{" }} $labels.blocked_by }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason="terminating"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It is pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.detail }}, with the finalizer {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodstuckterminating
          {{- end }}
          summary: |-
            A deleted pod has not gone away.
  - name: kube-lifecycle-disruptions
    rules:
      - alert: KubeLifecyclePodsEvictedOrRejected
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, outcome) (sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, outcome, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome=~"evicted|rejected"}[{{ .alerts.KubeLifecyclePodsEvictedOrRejected.window.text }}])))
          * on (cluster, {{ .namespaceLabel }}, workload_type, workload) group_left (shared_cause) group by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (
            topk by (cluster, {{ .namespaceLabel }}, workload_type, workload) (1, max by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (max_over_time(kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"disrupted|resources", shared_cause!=""}[{{ .alerts.KubeLifecyclePodsEvictedOrRejected.window.text }}])))
            or on (cluster, {{ .namespaceLabel }}, workload_type, workload) increase(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome=~"evicted|rejected"}[{{ .alerts.KubeLifecyclePodsEvictedOrRejected.window.text }}])
          ) >= {{ .alerts.KubeLifecyclePodsEvictedOrRejected.threshold }}
        for: {{ .alerts.KubeLifecyclePodsEvictedOrRejected.for.text }}
        {{- if .keepFiringFor }}
        keep_firing_for: 10m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Kubelets {{ "{{" }} $labels.outcome }} about {{ "{{" }} $value | printf "%.0f" }} pods of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} in the last {{ .alerts.KubeLifecyclePodsEvictedOrRejected.window.words }}.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} if eq $labels.outcome "evicted" }}{{ "{{" }} range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, cause="evicted"}[{{ .alerts.KubeLifecyclePodsEvictedOrRejected.window.text }}]))` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The latest was pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.detail }} ({{ "{{" }} . }}){{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodsevictedorrejected
          {{- end }}
          summary: |-
            Kubelets are evicting or rejecting a workload's pods.
      - alert: KubeLifecyclePodsDisrupted
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}) (sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, exporter_replica) (increase(kube_lifecycle_pod_early_disruptions_total{{ .onlySelector }}[{{ .alerts.KubeLifecyclePodsDisrupted.window.text }}])))
          * on (cluster, {{ .namespaceLabel }}, workload_type, workload) group_left (shared_cause) group by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (
            topk by (cluster, {{ .namespaceLabel }}, workload_type, workload) (1, max by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (max_over_time(kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"disrupted|resources", shared_cause!=""}[{{ .alerts.KubeLifecyclePodsDisrupted.window.text }}])))
            or on (cluster, {{ .namespaceLabel }}, workload_type, workload) increase(kube_lifecycle_pod_early_disruptions_total{{ .onlySelector }}[{{ .alerts.KubeLifecyclePodsDisrupted.window.text }}])
          ) >= {{ .alerts.KubeLifecyclePodsDisrupted.threshold }}
        {{- if .keepFiringFor }}
        keep_firing_for: 10m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            In the last {{ .alerts.KubeLifecyclePodsDisrupted.window.words }}, about {{ "{{" }} $value | printf "%.0f" }} new pods of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} were evicted or preempted.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, kube_lifecycle_pod_last_disruption_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The latest was pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}, for the reason {{ "{{" }} .Labels.reason }}{{ "{{" }} with .Labels.by }}, by {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclepodsdisrupted
          {{- end }}
          summary: |-
            A workload's pods keep being evicted or preempted.
  - name: kube-lifecycle-jobs
    rules:
      - alert: KubeLifecycleJobFailed
        expr: |-
          group by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"job_failed"} >= {{ .alerts.KubeLifecycleJobFailed.for.seconds }}) > {{ .alerts.KubeLifecycleJobFailed.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, shared_cause) (ALERTS{alertname="KubeLifecycleJobFailed", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 3m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}The latest run of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} failed.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason="job_failed", detail="deadline"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It ran past its deadline.{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_job_last_failure_info{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} Pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }} ended with cause {{ "{{" }} .Labels.cause }}{{ "{{" }} with .Labels.by }}, by {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} if .Labels.exit_code }}, and exit code {{ "{{" }} .Labels.exit_code }} in container {{ "{{" }} .Labels.container }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclejobfailed
          {{- end }}
          summary: |-
            A Job has failed.
      - alert: KubeLifecycleBatchPodsFailing
        expr: |-
          (
            max_over_time(
              max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}) (
                sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}]))
                unless (
                  sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome="succeeded"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}]))
                  > 3 * sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, exporter_replica) (increase(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}]))
                )
              )[20m:1m]
            )
            unless on (cluster, {{ .namespaceLabel }}, workload_type, workload) (
              increase(kube_lifecycle_job_outcomes_total{{ .braceAndSelector }}outcome="succeeded"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}]) > 0
              unless on (cluster, {{ .namespaceLabel }}, workload_type, workload) kube_lifecycle_job_last_failure_timestamp_seconds{{ .onlySelector }}
              unless on (cluster, {{ .namespaceLabel }}, workload_type, workload) increase(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"}[3m]) > 0
            )
          )
          * on (cluster, {{ .namespaceLabel }}, workload_type, workload) group_left (shared_cause) group by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (
            topk by (cluster, {{ .namespaceLabel }}, workload_type, workload) (
              1, max by (cluster, {{ .namespaceLabel }}, workload_type, workload, shared_cause) (
                max_over_time(kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"failed_pods|job_failed|crash", shared_cause="widespread"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}])
                or max_over_time(kube_lifecycle_workload_problem_seconds{{ .braceAndSelector }}reason=~"failed_pods|job_failed|crash", shared_cause="widespread"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}] offset 20m)
              )
            )
            or on (cluster, {{ .namespaceLabel }}, workload_type, workload) last_over_time(kube_lifecycle_pod_outcomes_total{{ .braceAndSelector }}outcome=~"failed|deadline"}[{{ .alerts.KubeLifecycleBatchPodsFailing.window.text }}])
          ) >= {{ .alerts.KubeLifecycleBatchPodsFailing.threshold }}
        for: {{ .alerts.KubeLifecycleBatchPodsFailing.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            About {{ "{{" }} $value | printf "%.0f" }} pods of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} failed in the last {{ .alerts.KubeLifecycleBatchPodsFailing.window.words }}, at least a quarter of those that finished.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk(1, max_over_time(kube_lifecycle_container_last_failure_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, cause!~"completed|node"}[1h]))` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} Container {{ "{{" }} .Labels.container }} last failed with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}.{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecyclebatchpodsfailing
          {{- end }}
          summary: |-
            Pods that should run to completion are failing.
  - name: kube-lifecycle-images
    rules:
      - alert: KubeLifecycleImagePullFailing
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, registry, shared_cause) (
            kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}reason="image", detail=~"auth|not_found|platform|invalid_name|never_pull"} >= {{ .alerts.KubeLifecycleImagePullFailing.for.seconds }}
            or kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}reason="image", shared_cause="registry"} >= {{ .alerts.KubeLifecycleImagePullFailing.for.seconds }}
            or kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}reason="image"} >= {{ .alerts.KubeLifecycleImagePullFailing.for.seconds }} + {{ .alerts.KubeLifecycleImagePullFailing.window.seconds }}
          )
          and on (cluster, {{ .namespaceLabel }}, workload_type, workload) sum by (cluster, {{ .namespaceLabel }}, workload_type, workload, exporter_replica) (kube_lifecycle_pods_unready{{ .braceAndSelector }}reason="image"}) > {{ .alerts.KubeLifecycleImagePullFailing.threshold }}
          or -max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, container, registry, shared_cause) (ALERTS{alertname="KubeLifecycleImagePullFailing", alertstate="firing"})
            and on (cluster) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]) unless on (cluster, watched_namespace) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1)
            unless on (cluster) kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods", watched_namespace=""} == 1
            unless on (cluster, {{ .namespaceLabel }}) label_replace(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"} == 1, "{{ .namespaceLabel }}", "$1", "watched_namespace", "(.*)")
        {{- if .keepFiringFor }}
        keep_firing_for: 2m
        {{- end }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} if lt $value 0.0 }}No exporter sees the cluster, so {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} is taken to be as it was.{{ "{{" }} else }}Container {{ "{{" }} $labels.container }} of {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} has waited {{ "{{" }} $value | humanizeDuration }} for its image.{{ "{{" }} with $labels.shared_cause }} It has the shared cause {{ "{{" }} . }}.{{ "{{" }} else }}{{ "{{" }} range printf `topk by (reason) (1, kube_lifecycle_workload_problem_detail_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q, reason="image"})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} The reason is {{ "{{" }} .Labels.reason }}{{ "{{" }} if .Labels.detail }} ({{ "{{" }} .Labels.detail }}{{ "{{" }} with .Labels.by }}: {{ "{{" }} . }}{{ "{{" }} end }}){{ "{{" }} end }}{{ "{{" }} if .Labels.pod }}, in pod {{ "{{" }} .Labels.pod }}{{ "{{" }} with .Labels.node }} on node {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} with .Labels.image }}, with image {{ "{{" }} . }}{{ "{{" }} end }}{{ "{{" }} end }}.{{ "{{" }} if .Labels.cause }} Container {{ "{{" }} .Labels.container }} last ended with exit code {{ "{{" }} .Labels.exit_code }} and cause {{ "{{" }} .Labels.cause }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} range printf `topk(1, kube_lifecycle_problem_rollout_timestamp_seconds{{ .braceAndSelector }}cluster=%q, {{ .namespaceLabel }}=%q, workload_type=%q, workload=%q})` $labels.cluster $labels.{{ .namespaceLabel }} $labels.workload_type $labels.workload | query }} It came with the rollout of revision {{ "{{" }} .Labels.revision }}.{{ "{{" }} end }}{{ "{{" }} end }}{{ "{{" }} end }} Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleimagepullfailing
          {{- end }}
          summary: |-
            A container cannot get its image.
      - alert: KubeLifecycleImagePullSlow
        expr: |-
          max by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, registry) (
            sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, registry, exporter_replica) (increase(kube_lifecycle_image_pull_duration_seconds_sum{{ .onlySelector }}[{{ .alerts.KubeLifecycleImagePullSlow.window.text }}]))
            / (sum by (cluster, {{ .namespaceLabel }}, workload_type, workload{{ .keptLabels }}, registry, exporter_replica) (increase(kube_lifecycle_image_pull_duration_seconds_count{{ .onlySelector }}[{{ .alerts.KubeLifecycleImagePullSlow.window.text }}])) > 1.5)
          ) > {{ .alerts.KubeLifecycleImagePullSlow.threshold }}
        for: {{ .alerts.KubeLifecycleImagePullSlow.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-workload?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.{{ .namespaceLabel }} }}&var-namespace={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload_type }}&var-workload_type={{ "{{" }} urlquery . }}{{ "{{" }} end }}{{ "{{" }} with $labels.workload }}&var-workload={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Pulls from {{ "{{" }} $labels.registry }} for {{ "{{" }} $labels.workload_type }} {{ "{{" }} $labels.{{ .namespaceLabel }} }}/{{ "{{" }} $labels.workload }} took {{ "{{" }} $value | humanizeDuration }} on average in the last {{ .alerts.KubeLifecycleImagePullSlow.window.words }}. Run: kube-lifecycle-exporter why {{ "{{" }} $labels.workload_type }}/{{ "{{" }} $labels.workload }} -n {{ "{{" }} $labels.{{ .namespaceLabel }} }}
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleimagepullslow
          {{- end }}
          summary: |-
            A workload's images take long to pull.
  - name: kube-lifecycle-exporter
    rules:
      - alert: KubeLifecycleExporterAbsent
        expr: |-
          absent(kube_lifecycle_exporter_build_info{{ .onlySelector }}) > {{ .alerts.KubeLifecycleExporterAbsent.threshold }}
        for: {{ .alerts.KubeLifecycleExporterAbsent.for.text }}
        labels:
          severity: |-
            critical
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            Prometheus has no metrics from any kube-lifecycle-exporter, so no other KubeLifecycle alert can begin or end.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexporterabsent
          {{- end }}
          summary: |-
            No kube-lifecycle-exporter is being scraped.
      - alert: KubeLifecycleExporterVanished
        expr: |-
          (
            group by (cluster, watched_namespace) (last_over_time(kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"}[{{ .alerts.KubeLifecycleExporterVanished.window.text }}]))
            unless
            group by (cluster, watched_namespace) (kube_lifecycle_exporter_watch_up{{ .braceAndSelector }}resource="pods"})
          ) > {{ .alerts.KubeLifecycleExporterVanished.threshold }}
        for: {{ .alerts.KubeLifecycleExporterVanished.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            No replica of the exporter that watched {{ "{{" }} with $labels.watched_namespace }}namespace {{ "{{" }} . }}{{ "{{" }} else }}the whole cluster{{ "{{" }} end }} is being scraped.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexportervanished
          {{- end }}
          summary: |-
            An exporter that was being scraped is gone.
      - alert: KubeLifecycleExporterBlind
        expr: |-
          max by (cluster, job, instance, exporter_replica, resource, watched_namespace) (
            1 - avg_over_time(kube_lifecycle_exporter_watch_up{{ .onlySelector }}[{{ .alerts.KubeLifecycleExporterBlind.window.text }}])
            and
            kube_lifecycle_exporter_watch_up{{ .onlySelector }}
          ) > {{ .alerts.KubeLifecycleExporterBlind.threshold }}
        for: {{ .alerts.KubeLifecycleExporterBlind.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            The watch of {{ "{{" }} $labels.instance }} on {{ "{{" }} $labels.resource }} in {{ "{{" }} with $labels.watched_namespace }}namespace {{ "{{" }} . }}{{ "{{" }} else }}the whole cluster{{ "{{" }} end }} was down for {{ "{{" }} $value | humanizePercentage }} of the last {{ .alerts.KubeLifecycleExporterBlind.window.words }}.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexporterblind
          {{- end }}
          summary: |-
            The exporter cannot watch the Kubernetes API.
      - alert: KubeLifecycleExporterDroppingData
        expr: |-
          max by (cluster, job, resource, output) (
            (
              kube_lifecycle_exporter_unreadable_total{{ .onlySelector }}
              and on (cluster, job, instance) time() - process_start_time_seconds{{ .onlySelector }} < {{ .alerts.KubeLifecycleExporterDroppingData.window.seconds }}
              unless on (cluster, job, instance) kube_lifecycle_exporter_restored{{ .onlySelector }} == 1
            )
            or increase(kube_lifecycle_exporter_unreadable_total{{ .onlySelector }}[{{ .alerts.KubeLifecycleExporterDroppingData.window.text }}])
            or
            (
              kube_lifecycle_exporter_dropped_outputs_total{{ .onlySelector }}
              and on (cluster, job, instance) time() - process_start_time_seconds{{ .onlySelector }} < {{ .alerts.KubeLifecycleExporterDroppingData.window.seconds }}
              unless on (cluster, job, instance) kube_lifecycle_exporter_restored{{ .onlySelector }} == 1
            )
            or increase(kube_lifecycle_exporter_dropped_outputs_total{{ .onlySelector }}[{{ .alerts.KubeLifecycleExporterDroppingData.window.text }}])
          ) > {{ .alerts.KubeLifecycleExporterDroppingData.threshold }}
        for: {{ .alerts.KubeLifecycleExporterDroppingData.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            In the last {{ .alerts.KubeLifecycleExporterDroppingData.window.words }} the exporter dropped about {{ "{{" }} $value | printf "%.0f" }} {{ "{{" }} with $labels.resource }}{{ "{{" }} . }} that it could not read{{ "{{" }} else }}records meant for its {{ "{{" }} $labels.output }} output{{ "{{" }} end }}.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexporterdroppingdata
          {{- end }}
          summary: |-
            The exporter is dropping data.
      - alert: KubeLifecycleExporterFoldingSeries
        expr: |-
          group by (cluster, job, limit) (time() - kube_lifecycle_exporter_folded_failure_timestamp_seconds{{ .onlySelector }} < {{ .alerts.KubeLifecycleExporterFoldingSeries.window.seconds }}) > {{ .alerts.KubeLifecycleExporterFoldingSeries.threshold }}
        for: {{ .alerts.KubeLifecycleExporterFoldingSeries.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            The exporter reached its {{ "{{" }} $labels.limit }} limit in the last {{ .alerts.KubeLifecycleExporterFoldingSeries.window.words }}, so some failures are counted under _other.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexporterfoldingseries
          {{- end }}
          summary: |-
            The exporter has reached a limit on its series.
      - alert: KubeLifecycleExporterCannotSaveState
        expr: |-
          max by (cluster, job, instance, exporter_replica) (
            1 - kube_lifecycle_exporter_storage_up{{ .onlySelector }} > 0
            or 1 - kube_lifecycle_exporter_handover_up{{ .onlySelector }}
          ) > {{ .alerts.KubeLifecycleExporterCannotSaveState.threshold }}
        for: {{ .alerts.KubeLifecycleExporterCannotSaveState.for.text }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} $labels.instance }} cannot write its state. It still counts, but a restart would lose what happens while it is down.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexportercannotsavestate
          {{- end }}
          summary: |-
            The exporter cannot save its state.
      - alert: KubeLifecycleExporterLostState
        expr: |-
          group by (cluster, job, instance, exporter_replica, reason) (time() - kube_lifecycle_exporter_storage_set_aside_timestamp_seconds{{ .onlySelector }} < {{ .alerts.KubeLifecycleExporterLostState.window.seconds }}) > {{ .alerts.KubeLifecycleExporterLostState.threshold }}
        labels:
          severity: |-
            warning
        annotations:
          {{- if .grafanaUrl }}
          dashboard_url: |-
            {{ .grafanaUrl }}/d/kube-lifecycle-exporter?from=now-1h&to=now{{ "{{" }} with $labels.cluster }}&var-cluster={{ "{{" }} urlquery . }}{{ "{{" }} end }}
          {{- end }}
          description: |-
            {{ "{{" }} $labels.instance }} set its saved state aside for the reason {{ "{{" }} $labels.reason }}. What happened while it was down is not counted.
          {{- if .runbookUrl }}
          runbook_url: |-
            {{ .runbookUrl }}#kubelifecycleexporterloststate
          {{- end }}
          summary: |-
            The exporter could not use its saved state.
{{- end -}}
