{{/* The exporter's flags, and the times that follow from the scrape interval. */}}

{{/* Seconds in a duration such as 1m30s. */}}
{{- define "kube-lifecycle-exporter.seconds" -}}
{{- $seconds := 0 -}}
{{- range regexFindAll "[0-9]+[ms]" . -1 -}}
{{- $seconds = mul (regexFind "[0-9]+" . | atoi) (ternary 60 1 (hasSuffix "m" .)) | add $seconds -}}
{{- end -}}
{{- $seconds -}}
{{- end -}}

{{- define "kube-lifecycle-exporter.intervalSeconds" -}}
{{- $monitor := include "kube-lifecycle-exporter.monitor" . | fromYaml -}}
{{- include "kube-lifecycle-exporter.seconds" $monitor.interval -}}
{{- end -}}

{{/* Two intervals and a margin, so that every server sees the 0 even if one of its scrapes fails. */}}
{{- define "kube-lifecycle-exporter.holdSeconds" -}}
{{- include "kube-lifecycle-exporter.intervalSeconds" . | mul 2 | add 5 -}}
{{- end -}}

{{/*
The longest that a count takes to reach Prometheus: a scrape to start the hold, the hold, and a scrape
after it. What one replica saw while the other was away is lost if it stops any sooner.
*/}}
{{- define "kube-lifecycle-exporter.handoverSeconds" -}}
{{- $interval := include "kube-lifecycle-exporter.intervalSeconds" . -}}
{{- add $interval (include "kube-lifecycle-exporter.holdSeconds" .) $interval -}}
{{- end -}}

{{- define "kube-lifecycle-exporter.arguments" -}}
{{- $owned := dict
  "--namespaces" "set namespaces, which also grants the rights"
  "--exclude-namespaces" "set namespacesDenylist"
  "--emit-events" "set emitEvents, which also grants the rights"
  "--resolve-owners" "set resolveOwners, which also grants the rights"
  "--auth-filter" "set authFilter, which also grants the rights"
  "--web.config.file" "set tls or webConfig, which the probes and the monitors follow"
  "--web.disable-status-page" "set disableStatusPage"
  "--storage.path" "the chart sets it; see persistence"
  "--zero-hold" "it follows from serviceMonitor.interval"
  "--web.listen-address" "the probes and the Service expect port 8080; behind a proxy, set proxy.port" -}}
{{- range .Values.extraArgs -}}
{{- $flag := splitList "=" . | first -}}
{{- with get $owned $flag }}{{ printf "extraArgs cannot hold %s: %s" $flag . | fail }}{{ end -}}
{{- end -}}
{{- if and .Values.namespaces .Values.namespacesDenylist -}}
{{- fail "set namespaces or namespacesDenylist, not both" -}}
{{- end -}}
- --web.listen-address={{ include "kube-lifecycle-exporter.listenAddress" . }}
- --zero-hold={{ include "kube-lifecycle-exporter.holdSeconds" . }}s
- --storage.path=/var/lib/kube-lifecycle-exporter
{{- with .Values.namespaces }}
- --namespaces={{ join "," . }}
{{- end }}
{{- with .Values.namespacesDenylist }}
- --exclude-namespaces={{ join "," . }}
{{- end }}
{{- if .Values.emitEvents }}
- --emit-events
{{- end }}
{{- if .Values.resolveOwners }}
- --resolve-owners
{{- end }}
{{- if include "kube-lifecycle-exporter.webConfig" . }}
- --web.config.file=/etc/kube-lifecycle-exporter/web-config/web.yaml
{{- end }}
{{- if .Values.authFilter }}
- --auth-filter
{{- end }}
{{- if .Values.disableStatusPage }}
- --web.disable-status-page
{{- end }}
{{- with .Values.extraArgs }}
{{ toYaml . }}
{{- end }}
{{- end -}}
