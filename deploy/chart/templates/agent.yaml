{{- if .Values.agent.enabled -}}
{{- $agent := .Values.agent -}}
{{- $name := include "kube-lifecycle-exporter.agentName" . -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ quote $name }}
  namespace: {{ include "kube-lifecycle-exporter.namespace" . | quote }}
  labels:
    {{- include "kube-lifecycle-exporter.agentLabels" (list . dict) | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "kube-lifecycle-exporter.agentSelectorLabels" . | nindent 6 }}
  {{- /* The next agent counts what was killed in between, so many may be replaced at once. */}}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels:
        {{- include "kube-lifecycle-exporter.agentLabels" (list . $agent.podLabels) | nindent 8 }}
      {{- with $agent.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "kube-lifecycle-exporter.agentServiceAccountName" . | quote }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- with include "kube-lifecycle-exporter.imagePullSecrets" . }}
      imagePullSecrets:
        {{- nindent 8 . }}
      {{- end }}
      {{- range list "securityContext" "priorityClassName" "nodeSelector" "affinity" "tolerations" }}
      {{- if get $agent . }}
      {{- pick $agent . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: container-logs
          hostPath: {path: /var/log/containers, type: Directory}
        - name: ready
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
      containers:
        - name: agent
          image: {{ include "kube-lifecycle-exporter.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - agent
            - --node=$(NODE_NAME)
            - --daemon-set={{ $name }}
            - --path.cgroups=/host/cgroup
            - --path.container-logs=/host/containers
            - --ready-file=/run/agent/ready
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.namespacesDenylist }}
            - --exclude-namespaces={{ join "," . }}
            {{- end }}
            {{- range $flag := list "--log.level" "--log.format" }}
            {{- range include "kube-lifecycle-exporter.extraArgValues" (list $ $flag) | fromJsonArray }}
            - {{ $flag }}={{ . }}
            {{- end }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          volumeMounts:
            - {name: cgroups, mountPath: /host/cgroup, readOnly: true}
            - {name: container-logs, mountPath: /host/containers, readOnly: true}
            - {name: ready, mountPath: /run/agent}
          {{- /*
          A probe starts a process, which would cost more than the agent does. So this is the only one:
          an agent that loses sight of the cgroups exits. It waits a day for an API server.
          */}}
          startupProbe:
            exec:
              command: [kube-lifecycle-exporter, agent, --probe, --ready-file=/run/agent/ready]
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 17280
          {{- with $agent.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.containerSecurityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
