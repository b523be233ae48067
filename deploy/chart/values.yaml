# Every value is described in docs/install.md, and checked by values.schema.json.

# A released chart names its own image. From a checkout, build one from deploy/Dockerfile and name it here.
image:
  registry: ""
  repository: kube-lifecycle-exporter
  tag: "" # the chart's appVersion
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
global:
  imageRegistry: ""
  imagePullSecrets: []

# Each replica counts everything. A second one is scraped while the first is replaced.
replicas: 1

# Watch only these namespaces, with a Role in each and no cluster-wide rights.
namespaces: []
# Watch the whole cluster except these.
namespacesDenylist: []
# Keys of the labels that say whose a pod or its namespace is, such as [team]. Series and alerts
# then have label_team, to route by.
teamLabels: []
# These two set the flags of those names, and the first adds the rights that it needs.
emitEvents: false
resolveOwners: false
extraArgs: []

# The exporter's state is in an emptyDir. A pod leaves its counts for the next one in a Secret.
handover: true
# In place of both, a volume claim for each replica. To change it on an installed release, see the manual.
persistence:
  enabled: false
  size: 1Gi # without persistence, the limit of the emptyDir
  storageClass: "" # the cluster's default, or "-" for none
  accessModes: [ReadWriteOnce]
  annotations: {}

# docs/security.md explains the next five.
tls:
  # Without a secretName, the exporter makes a certificate when it starts.
  selfSigned: true
  # A Secret with tls.crt and tls.key, and the ca.crt by which a monitor verifies them.
  secretName: ""
  # A Secret with ca.crt. Clients must then show a certificate from that authority.
  clientCaSecretName: ""
# Answer only the monitor's bearer token, and those whose owner may get /metrics. `auto` stands back
# for passwords, client certificates or a proxy, and with `namespaces` admits only the monitor's.
authFilter: auto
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
  # The scheme, the authority and the token follow from tls and authFilter. These add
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
  # Label matchers for every query, such as job="kube-lifecycle-exporter".
  selector: ""
  # exported_namespace where Prometheus puts the exporter's own in `namespace`, as on OpenShift.
  namespaceLabel: namespace
  # Labels that workload alerts keep, beside those of teamLabels.
  keepLabels: []
  # False leaves keep_firing_for out, for a rule evaluator that lacks it.
  keepFiringFor: true
  # The address of docs/runbooks.md. Alerts then carry a runbook_url.
  runbookUrl: ""
  # Grafana's address. Alerts then carry a dashboard_url.
  grafanaUrl: ""
  # KubeLifecycleContainerOOMKilled: true
  disabled: {}
  # KubeLifecycleContainerOOMKilled: {threshold: 2, for: 5m, window: 30m, severity: critical}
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

# A DaemonSet that sees the OOM kills which the API never shows. Its hostPath volumes need a
# namespace at the Pod Security level `privileged`. See docs/agent.md.
agent:
  enabled: false
  serviceAccountName: ""
  resources:
    requests:
      cpu: 5m
      memory: 16Mi
    limits:
      memory: 48Mi
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile:
      type: RuntimeDefault
  nodeSelector:
    kubernetes.io/os: linux
  affinity: {}
  tolerations:
    - operator: Exists
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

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
# A Deployment's pod also gets tolerations of 30 s for a lost node.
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
