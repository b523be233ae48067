// The pieces that the alerts' expressions are made of.
function(config) {
  local indent(text) = '  ' + std.strReplace(text, '\n', '\n  '),
  local list(labels) = std.join(', ', labels),

  cluster: [config.clusterLabel],

  // The labels of an alert about a workload. The Helm chart adds its keepLabels wherever it finds
  // the text "workload_type, workload".
  workload: self.cluster + ['namespace', 'workload_type', 'workload'] + config.keepLabels,
  container: self.workload + ['container'],

  // A workload as a whole, whatever labels its pods have. The order hides it from the chart.
  wholeWorkload: self.cluster + ['namespace', 'workload', 'workload_type'],

  perReplica(labels): labels + [config.replicaLabel],

  series(name, matchers=''):
    local all = list([each for each in [config.selector, matchers] if each != '']);
    if all == '' then name else '%s{%s}' % [name, all],
  metric(name, matchers=''): self.series('kube_lifecycle_' + name, matchers),

  over(fn, selector, window): '%s(%s[%s])' % [fn, selector, window],
  increase(selector, window): self.over('increase', selector, window),
  // `fn` over the values that `expression` had at each minute of the window.
  overMinutes(fn, expression, window): '%s(\n%s[%s:1m]\n)' % [fn, indent(expression), window],

  aggregate(operator, labels, expression):
    '%s by (%s) (\n%s\n)' % [operator, list(labels), indent(expression)],
  max(labels, expression): self.aggregate('max', labels, expression),
  group(labels, expression): self.aggregate('group', labels, expression),

  // Replicas of the exporter count the same things, so sums stay within a replica.
  sum(labels, expression): self.aggregate('sum', self.perReplica(labels), expression),
  total(labels, expression): self.max(labels, self.sum(labels, expression)),

  on(operator, labels): '%s on (%s)' % [operator, list(labels)],
  lines(parts): std.join('\n', parts),
  parens(parts): '(\n%s\n)' % indent(self.lines(parts)),

  // How long the pod that has had one of these reasons longest has had it.
  unreadyFor(reasons): self.metric('pod_unready_oldest_seconds', 'reason=~"%s"' % reasons),
}
