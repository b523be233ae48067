{{- /* A StatefulSet for the stable pod names, which become the exporter_replica label. It stores nothing. */ -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "kube-lifecycle-exporter.metadata" (list . dict) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ include "kube-lifecycle-exporter.fullname" . | quote }}
  {{- /* With OrderedReady, an upgrade never replaces a pod that is broken, by a wrong image for one. */}}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "kube-lifecycle-exporter.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "kube-lifecycle-exporter.labels" (list . .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "kube-lifecycle-exporter.serviceAccountName" . | quote }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- range list "securityContext" "imagePullSecrets" "priorityClassName" "nodeSelector" "affinity" "tolerations" "topologySpreadConstraints" }}
      {{- if get $.Values . }}
      {{- pick $.Values . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and (gt (int .Values.replicas) 1) (not .Values.affinity) }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "kube-lifecycle-exporter.selectorLabels" . | nindent 20 }}
      {{- end }}
      containers:
        - name: exporter
          image: {{ include "kube-lifecycle-exporter.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "kube-lifecycle-exporter.arguments" . | nindent 12 }}
          ports:
            - name: metrics
              containerPort: 8080
          {{- /* A restart forgets the counts that were not scraped yet, so this probe is patient. */}}
          livenessProbe:
            httpGet:
              path: /livez
              port: metrics
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 2
            timeoutSeconds: 5
            {{- /*
            Rollouts and drains stop the next replica once this one is ready, so it stays unready (but
            scraped) through the handover. minReadySeconds would not hold back a drain.
            */}}
            {{- if gt (int .Values.replicas) 1 }}
            successThreshold: {{ div (include "kube-lifecycle-exporter.handoverSeconds" .) 2 | add 2 }}
            {{- end }}
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.containerSecurityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
