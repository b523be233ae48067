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

# The exporter's state is in an emptyDir, which outlives its container and not its pod. With this
# it is in a volume claim for each replica. To change it on an installed release, see the manual.
persistence:
  enabled: false
  size: 1Gi
  storageClass: "" # the cluster's default, or "-" for none
  accessModes: [ReadWriteOnce]
  annotations: {}

# docs/security.md has an example for each of the next five.
tls:
  # A Secret with tls.crt and tls.key, and the ca.crt by which a monitor verifies them.
  secretName: ""
  # A Secret with ca.crt. Clients must then show a certificate from that authority.
  clientCaSecretName: ""
# Answer only bearer tokens whose owner may get /metrics. It adds the rights to check them.
authFilter: false
# More of --web.config.file, such as basic_auth_users.
webConfig: {}
disableStatusPage: false
# For a proxy in extraContainers. The exporter then listens on 127.0.0.1:8080, and the Service,
# the monitors and the probes use this port.
proxy:
  port: 0
  scheme: https

service:
  type: ClusterIP
  clusterIP: None
  port: 8080
  nodePort: 0
  loadBalancerIP: ""
  loadBalancerSourceRanges: []
  ipFamilies: []
  ipFamilyPolicy: ""
  labels: {}
  annotations: {}

serviceMonitor:
  enabled: false
  # The exporter's --zero-hold follows from this, so set it however you scrape.
  interval: 30s
  scrapeTimeout: ""
  additionalLabels: {}
  relabelings: []
  metricRelabelings: []
  sampleLimit: 0
  # The scheme, the authority and Prometheus' own token follow from tls and authFilter. These add
  # to them or replace them, in the operator's format.
  tlsConfig: {}
  authorization: {}
  basicAuth: {}
  bearerTokenFile: ""

# In place of the ServiceMonitor. It takes the same keys, which default to serviceMonitor's.
podMonitor:
  enabled: false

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
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}
  # Where a pod's name leads, such as its logs. See docs/dashboards.md.
  podUrl: ""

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
    memory: 320Mi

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

env: []
extraContainers: []
extraVolumes: []
extraVolumeMounts: []
# More objects, as maps or as text. Each is run as a template.
extraManifests: []

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
customLabels: {}
annotations: {}
podLabels: {}
podAnnotations: {}
