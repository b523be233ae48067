# The exporter's own counters have no zero-hold, so increase() misses what they counted before the
# first scrape. For a process younger than the window, the rules read the counter itself.
groups:
  - name: kube-lifecycle-exporter
    rules:
      - alert: KubeLifecycleExporterAbsent
        expr: |-
          absent(kube_lifecycle_exporter_build_info) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: No kube-lifecycle-exporter is being scraped.
          description: >-
            Prometheus has had no metrics from any kube-lifecycle-exporter for 10 minutes, so no
            other KubeLifecycle alert can fire.
          runbook_url: docs/runbooks.md#kubelifecycleexporterabsent

      # absent() cannot see one release, or one cluster, go missing among several.
      - alert: KubeLifecycleExporterVanished
        expr: |-
          (
            group by (cluster, watched_namespace) (
              last_over_time(kube_lifecycle_exporter_watch_up{resource="pods"}[6h])
            )
            unless
            group by (cluster, watched_namespace) (kube_lifecycle_exporter_watch_up{resource="pods"})
          ) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: An exporter that was being scraped is gone.
          description: >-
            No replica of the exporter that watched
            {{ with $labels.watched_namespace }}namespace {{ . }}{{ else }}the whole cluster{{ end }}
            has been scraped for 15 minutes.
          runbook_url: docs/runbooks.md#kubelifecycleexportervanished

      # One alert a target, so that no healthy replica or release hides a blind one. The share of
      # time also catches a watch that keeps coming back for a moment.
      - alert: KubeLifecycleExporterBlind
        expr: |-
          max by (cluster, job, instance, exporter_replica, resource, watched_namespace) (
            1 - avg_over_time(kube_lifecycle_exporter_watch_up[10m])
            and
            kube_lifecycle_exporter_watch_up
          ) > 0.5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The exporter cannot watch the Kubernetes API.
          description: >-
            The watch of {{ $labels.instance }} on {{ $labels.resource }} in
            {{ with $labels.watched_namespace }}namespace {{ . }}{{ else }}the whole cluster{{ end }}
            was down for {{ $value | humanizePercentage }} of the last 10 minutes.
          runbook_url: docs/runbooks.md#kubelifecycleexporterblind

      # dropped_samples_total is left out: healthy kubelets report some times as missing.
      - alert: KubeLifecycleExporterDroppingData
        expr: |-
          max by (cluster, job, resource, output) (
            (
              (kube_lifecycle_exporter_unreadable_total or kube_lifecycle_exporter_dropped_outputs_total)
              and on (cluster, job, instance)
              time() - process_start_time_seconds < 1800
            )
            or increase(kube_lifecycle_exporter_unreadable_total[30m])
            or increase(kube_lifecycle_exporter_dropped_outputs_total[30m])
          ) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The exporter is dropping data.
          description: >-
            In the last 30 minutes the exporter dropped about {{ $value | printf "%.0f" }}
            {{ with $labels.resource }}{{ . }} that it could not read{{ else }}records meant for its
            {{ $labels.output }} output{{ end }}.
          runbook_url: docs/runbooks.md#kubelifecycleexporterdroppingdata

      - alert: KubeLifecycleExporterFoldingSeries
        expr: |-
          max by (cluster, job, limit) (
            (
              kube_lifecycle_exporter_folded_total
              and on (cluster, job, instance)
              time() - process_start_time_seconds < 3600
            )
            or increase(kube_lifecycle_exporter_folded_total[1h])
          ) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The exporter has reached a limit on its series.
          description: >-
            The exporter reached its {{ $labels.limit }} limit in the last hour. Totals are still
            exact, but some counts are labelled _other.
          runbook_url: docs/runbooks.md#kubelifecycleexporterfoldingseries
