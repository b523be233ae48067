# Every value is described in docs/install.md, and checked by values.schema.json.

# No image is published. Build one from deploy/Dockerfile, push it, and name it here.
image:
  registry: ""
  repository: kube-lifecycle-exporter
  tag: "" # the chart's appVersion
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Each replica counts everything. A second one covers restarts and upgrades.
replicas: 1

# Watch only these namespaces, with a Role in each and no cluster-wide rights.
namespaces: []
# Watch the whole cluster except these.
namespacesDenylist: []
# These two add their flag and the rights that it needs.
emitEvents: false
resolveOwners: false
extraArgs: []

serviceMonitor:
  enabled: false
  # The exporter's --zero-hold follows from this, so set it however you scrape.
  interval: 30s
  scrapeTimeout: ""
  additionalLabels: {}
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  # Empty for the exporter's own.
  namespace: ""
  additionalLabels: {}
  additionalRuleLabels: {}
  additionalRuleAnnotations: {}
  # Labels that workload alerts keep, such as [label_team] with `--pod-labels=team` in extraArgs.
  keepLabels: []
  # False leaves keep_firing_for out, for a rule evaluator that lacks it.
  keepFiringFor: true
  runbookUrl: ""
  # Grafana's address. Alerts then carry a dashboard_url.
  grafanaUrl: ""
  # KubeLifecycleContainerOOMKilled: true
  disabled: {}
  # KubeLifecycleContainerOOMKilled: {threshold: 2, for: 5m, severity: critical}
  customRules: {}

# ConfigMaps for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

rbac:
  create: true
serviceAccount:
  create: true
  name: ""
  annotations: {}

resources:
  requests:
    cpu: 10m
    memory: 64Mi
  limits:
    memory: 256Mi

# Any UID works. Where the platform assigns one, as OpenShift does, set both IDs to null.
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nodeSelector:
  kubernetes.io/os: linux
# When this is empty, replicas prefer different nodes.
affinity: {}
tolerations: []
topologySpreadConstraints: []
priorityClassName: ""

# maxUnavailable: 1
podDisruptionBudget: {}

networkPolicy:
  enabled: false
  ingress:
    - ports:
        - {port: metrics, protocol: TCP}
  # The API server's usual ports, and DNS for clusters that give it a name.
  egress:
    - ports:
        - {port: 443, protocol: TCP}
        - {port: 6443, protocol: TCP}
        - {port: 8443, protocol: TCP}
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
customLabels: {}
podLabels: {}
podAnnotations: {}
