// The pieces that the alerts' expressions are made of.
function(config) {
  local q = self,
  local indent(text) = '  ' + std.strReplace(text, '\n', '\n  '),
  local list(labels) = std.join(', ', labels),
  local inParens(text) = if std.strReplace(text, '\n', '') != text then '(\n%s\n)' % indent(text) else '(%s)' % text,

  cluster: [config.clusterLabel],

  // A workload as a whole, whatever labels its pods have.
  wholeWorkload: q.cluster + [config.namespaceLabel, 'workload_type', 'workload'],
  workload: q.wholeWorkload + config.keepLabels,
  container: q.workload + ['container'],

  series(name, matchers=''):
    local all = list([each for each in [config.selector, matchers] if each != '']);
    if all == '' then name else '%s{%s}' % [name, all],
  metric(name, matchers=''): q.series('kube_lifecycle_' + name, matchers),

  over(fn, selector, window): '%s(%s[%s])' % [fn, selector, window],
  increase(selector, window): q.over('increase', selector, window),
  // `fn` over the values that `expression` had at each minute of the window.
  overMinutes(fn, expression, window): fn + inParens('%s[%s:1m]' % [expression, window]),

  aggregate(operator, labels, expression): '%s by (%s) %s' % [operator, list(labels), inParens(expression)],
  max(labels, expression): q.aggregate('max', labels, expression),
  group(labels, expression): q.aggregate('group', labels, expression),

  // Replicas of the exporter count the same things, so sums stay within a replica.
  sum(labels, expression): q.aggregate('sum', labels + [config.replicaLabel], expression),
  total(labels, expression): q.max(labels, q.sum(labels, expression)),

  on(operator, labels): '%s on (%s)' % [operator, list(labels)],
  lines(parts): std.join('\n', parts),
  parens(parts): inParens(q.lines(parts)),

  // The age of a workload's problem with one of these reasons, by the exporter's diagnosis.
  problem(reasons): q.metric('workload_problem_seconds', 'reason=~"%s"' % reasons),
  // The same, with labels that describe the worst pod.
  detail(matchers): q.metric('workload_problem_detail_seconds', matchers),

  // An alert about the past outlives the problem, so this gives `counts` the shared cause that a
  // problem with one of these reasons had in the window. `counted` has a series for each of `counts`.
  // `linger` is how much longer than the window the alert can last.
  withPastCause(counts, counted, reasons, window, linger=null, cause='shared_cause!=""'):
    local shared = q.metric('workload_problem_seconds', 'reason=~"%s", %s' % [reasons, cause]);
    local inWindow = q.over('max_over_time', shared, window);
    local before = if linger == null then '' else '\nor max_over_time(%s[%s] offset %s)' % [shared, window, linger];
    local causes = q.max(q.wholeWorkload + ['shared_cause'], inWindow + before);
    q.lines([
      counts,
      q.on('*', q.wholeWorkload) + ' group_left (shared_cause) ' + q.group(q.wholeWorkload + ['shared_cause'], q.lines([
        q.aggregate('topk', q.wholeWorkload, '1, ' + causes),
        q.on('or', q.wholeWorkload) + ' ' + counted,
      ])),
    ]),
}
