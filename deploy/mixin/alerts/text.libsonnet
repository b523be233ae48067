// The pieces that the alerts' annotations are made of, as Go templates.
//
// An annotation finds its pod with a query. As a label, the pod would resolve the alert and fire
// a new one each time that it was replaced.
function(config) {
  local q = (import 'promql.libsonnet')(config),

  // Marks where the query has the matchers of the alert's own labels.
  local own = 'OWN_LABELS',
  ownMetric(name, matchers=''): q.metric(name, if matchers == '' then own else own + ', ' + matchers),

  // `body` for each series that `query` gives, with `.Labels` and `.Value` set.
  each(labels, query, body):
    local matchers = std.join(', ', [label + '=%q' for label in labels]);
    local format = std.strReplace(std.strReplace(query, '%', '%%'), own, matchers);
    local uses = std.length(std.findSubstr(own, query));
    local values = std.join(' ', std.repeat(['$labels.' + label for label in labels], uses));
    '{{ range printf `%s` %s | query }}%s{{ end }}' % [format, values, body],

  local ofWorkload = q.wholeWorkload,
  local ofContainer = q.wholeWorkload + ['container'],
  ofWorkload(query, body): self.each(ofWorkload, query, body),
  ofContainer(query, body): self.each(ofContainer, query, body),

  workload: '{{ $labels.workload_type }} {{ $labels.namespace }}/{{ $labels.workload }}',
  container: '{{ $labels.container }} of ' + self.workload,
  pod: '{{ .Labels.pod }}{{ with .Labels.node }} on node {{ . }}{{ end }}',
  image: '{{ with .Labels.image }}, with image {{ . }}{{ end }}',
  local detail = '{{ with .Labels.detail }} ({{ . }}){{ end }}',

  // The query for the pod that has had one of these reasons longest.
  oldestUnready(reasons):
    'topk(1, %s)' % self.ownMetric('pod_unready_oldest_seconds', 'reason=~"%s"' % reasons),

  // A sentence that names that pod, or nothing.
  unreadyPod(reasons): self.unreadyPodOf(self.oldestUnready(reasons)),
  unreadyPodOf(query): self.ofWorkload(
    query,
    ' The reason is {{ .Labels.reason }}%s, in pod %s%s.' % [detail, self.pod, self.image],
  ),

  // The query for the latest failure. The window finds one that a restarted exporter has forgotten.
  lastFailure(matchers, window='1h'): 'topk(1, %s)' % q.over(
    'max_over_time', self.ownMetric('container_last_failure_timestamp_seconds', matchers), window
  ),
  exit: 'exit code {{ .Labels.exit_code }} and cause {{ .Labels.cause }}%s, in pod %s%s' % [
    detail,
    self.pod,
    self.image,
  ],

  // A label that the alert lacks leaves its variable at the dashboard's default.
  local variable(name, label) = '{{ with $labels.%s }}&var-%s={{ urlquery . }}{{ end }}' % [label, name],
  dashboard(name, labels=[]):
    '/d/kube-lifecycle-%s?from=now-1h&to=now' % name
    + variable('cluster', config.clusterLabel)
    + std.join('', [variable(label, label) for label in labels]),
  workloadDashboard: self.dashboard('workload', ['namespace', 'workload_type', 'workload']),
}
