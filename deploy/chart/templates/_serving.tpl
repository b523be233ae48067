{{/*
How the exporter is served: TLS, authentication, and a proxy in front of it.

Here and in every template, a value that is newer than 0.1.0 may be absent, since
`helm upgrade --reuse-values` takes its defaults from the installed chart.
*/}}

{{/* The text of --web.config.file, or nothing where none is needed. */}}
{{- define "kube-lifecycle-exporter.webConfig" -}}
{{- $tls := dict -}}
{{- if (.Values.tls).secretName -}}
{{- $_ := set $tls "cert_file" "/etc/kube-lifecycle-exporter/tls/tls.crt" -}}
{{- $_ := set $tls "key_file" "/etc/kube-lifecycle-exporter/tls/tls.key" -}}
{{- end -}}
{{- if (.Values.tls).clientCaSecretName -}}
{{- $_ := set $tls "client_ca_file" "/etc/kube-lifecycle-exporter/client-ca/ca.crt" -}}
{{- $_ := set $tls "client_auth_type" "RequireAndVerifyClientCert" -}}
{{- end -}}
{{- $config := deepCopy (.Values.webConfig | default dict) -}}
{{- with mergeOverwrite $tls ($config.tls_server_config | default dict) -}}
{{- if not (or .cert_file .cert) -}}
{{- fail "TLS needs a certificate: set tls.secretName" -}}
{{- end -}}
{{- $_ := set $config "tls_server_config" . -}}
{{- end -}}
{{- if and .Values.authFilter $config.basic_auth_users -}}
{{- fail "set authFilter or webConfig.basic_auth_users, not both" -}}
{{- end -}}
{{- with $config }}{{ toYaml . }}{{ end -}}
{{- end -}}

{{/* `http` or `https`: what the port named `metrics` speaks. */}}
{{- define "kube-lifecycle-exporter.scheme" -}}
{{- if (.Values.proxy).port -}}
{{- .Values.proxy.scheme | default "https" -}}
{{- else if (include "kube-lifecycle-exporter.webConfig" . | fromYaml).tls_server_config -}}
https
{{- else -}}
http
{{- end -}}
{{- end -}}

{{/* Behind a proxy, nothing outside the pod may reach the exporter itself. */}}
{{- define "kube-lifecycle-exporter.listenAddress" -}}
{{- if (.Values.proxy).port -}}
{{- if not .Values.extraContainers -}}
{{- fail "proxy.port needs a proxy in extraContainers" -}}
{{- end -}}
127.0.0.1
{{- end -}}
:8080
{{- end -}}

{{/* Takes (list $ path). */}}
{{- define "kube-lifecycle-exporter.httpGet" -}}
path: {{ last . }}
port: metrics
{{- if eq (include "kube-lifecycle-exporter.scheme" (first .)) "https" }}
scheme: HTTPS
{{- end }}
{{- end -}}
