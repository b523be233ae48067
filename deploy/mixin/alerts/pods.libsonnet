// Pods that cannot begin, or cannot end.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local howLong = '{{ $value | humanizeDuration }}';

  local cannotStart =
    local reasons = 'config|mount|sandbox';
    {
      name: 'PodCannotStart',
      value: q.max(q.workload, q.unreadyFor(reasons)),
      comparison: '>',
      meaning: 'seconds that a pod has been unready for `config`, `mount` or `sandbox`',
      summary: 'A pod has a node, but cannot start there.',
      description: 'A pod of %s has been unable to start for %s.' % [text.workload, howLong]
                   + text.unreadyPod(reasons),
      dashboard: text.workloadDashboard,
    };

  local unschedulable =
    local reasons = 'resources|volume|placement';
    {
      name: 'PodUnschedulable',
      value: q.max(q.workload, q.unreadyFor(reasons)),
      comparison: '>',
      meaning: 'seconds that a pod has been unready for `resources`, `volume` or `placement`',
      summary: 'A pod fits on no node.',
      description: 'A pod of %s has had no node for %s.' % [text.workload, howLong] + text.unreadyPod(reasons),
      dashboard: text.workloadDashboard,
    };

  local creationBlocked = {
    name: 'PodCreationBlocked',
    value: q.max(q.workload, q.metric('pod_creation_blocked_seconds')),
    comparison: '>',
    meaning: 'seconds that a controller has been unable to create a pod',
    summary: 'A controller cannot create its pods.',
    description: 'The controller of %s has been unable to create a pod for %s.' % [text.workload, howLong]
                 + text.ofWorkload(
                   'topk(1, %s)' % text.ownMetric('pod_creation_blocked_seconds'),
                   ' It is refused for the reason {{ .Labels.reason }}.',
                 ),
    dashboard: text.workloadDashboard,
  };

  local stuckStarting = {
    name: 'PodStuckStarting',
    value: q.max(q.workload + ['phase'], q.metric('pod_startup_oldest_seconds')),
    comparison: '>',
    meaning: 'age in seconds of the oldest pod that has never been ready',
    summary: 'A pod has not become ready.',
    description: 'A pod of %s is in the {{ $labels.phase }} phase %s after it was created.' % [text.workload, howLong]
                 + '{{ if eq $labels.phase "scheduling" }}%s{{ else }}%s{{ end }}' % [
                   text.unreadyPod('gated|resources|volume|placement|starting'),
                   text.unreadyPod('image|config|crash|mount|sandbox|starting'),
                 ],
    dashboard: text.workloadDashboard,
  };

  // The alert for a pod on a lost node has the label `node`, by which the node's alert mutes it.
  local stuckTerminating =
    local labels = q.workload + ['blocked_by'];
    local overdue = q.max(labels, q.metric('pod_terminating_overdue_seconds'));
    local onLostNode = q.group(labels + ['node'], q.lines([
      q.metric('pod_overdue_info', 'blocked_by=~"containers|kubelet"'),
      q.on('and', q.cluster + ['node']),
      q.over('last_over_time', q.unreadyFor('node'), config.alerts.PodNotReady.window),
    ]));
    {
      name: 'PodStuckTerminating',
      value: q.parens([onLostNode, q.on('*', labels) + ' group_left ()', overdue, q.on('or', labels), overdue]),
      comparison: '>',
      meaning: 'seconds past the deletion deadline',
      summary: 'A deleted pod has not gone away.',
      description: 'A pod of %s is %s past its deletion deadline, blocked by its {{ $labels.blocked_by }}.'
                   % [text.workload, howLong]
                   + text.each(
                     q.wholeWorkload + ['blocked_by'],
                     'topk(1, %s)' % text.ownMetric('pod_overdue_info'),
                     ' It is pod %s{{ with .Labels.finalizer }}, with the finalizer {{ . }}{{ end }}.' % text.pod,
                   ),
      dashboard: text.workloadDashboard,
    };

  // A drain deletes pods through the API, which gives them no outcome. A node that shuts down or
  // is gone gives them the outcome `node`.
  local evictedOrRejected =
    local window = config.alerts.PodsEvictedOrRejected.window;
    local outcomes = q.metric('pod_outcomes_total', 'outcome=~"evicted|rejected"');
    local lastEviction = text.ofWorkload(
      text.lastFailure('cause="evicted"', window),
      ' The latest was pod %s{{ with .Labels.detail }} ({{ . }}){{ end }}.' % text.pod,
    );
    {
      name: 'PodsEvictedOrRejected',
      value: q.total(q.workload + ['outcome'], q.increase(outcomes, window)),
      comparison: '>=',
      meaning: 'pods that kubelets evicted, or rejected, in the last ' + duration.words(window),
      summary: "Kubelets are evicting or rejecting a workload's pods.",
      description: 'Kubelets {{ $labels.outcome }} about {{ $value | printf "%%.0f" }} pods of %s in the last %s.'
                   % [text.workload, duration.words(window)]
                   + '{{ if eq $labels.outcome "evicted" }}%s{{ end }}' % lastEviction,
      dashboard: text.workloadDashboard,
    };

  {
    name: 'pods',
    alerts: [cannotStart, unschedulable, creationBlocked, stuckStarting, stuckTerminating, evictedOrRejected],
  }
