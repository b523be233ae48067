// Pods that were Ready, and no longer are.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local noneReady = q.sum(q.wholeWorkload, q.metric('pods_ready')) + ' == 0';

  local workloadDown =
    local reasons = 'probe|gate|node';
    {
      name: 'WorkloadDown',
      value: q.total(q.workload, q.lines([
        q.metric('pods_unready', 'reason=~"%s"' % reasons),
        q.on('and', q.perReplica(q.wholeWorkload)),
        noneReady,
      ])),
      comparison: '>',
      meaning: 'pods that are unready for `probe`, `gate` or `node`, while no pod is Ready',
      summary: 'No pod of a workload is Ready.',
      description: 'No pod of %s is Ready.' % text.workload + text.unreadyPod(reasons),
      dashboard: text.workloadDashboard,
    };

  // A pod keeps the reason `crash` until it is Ready. With no streak, its container runs again
  // and still fails its probe, which the crash alert does not see.
  local unreadyByWorkload = q.max(q.workload, q.lines([
    q.unreadyFor('probe|gate'),
    'or',
    q.parens([q.unreadyFor('crash'), q.on('unless', q.wholeWorkload), q.metric('container_crash_streak')]),
  ]));

  // A workload that the node took down has an alert of its own, which names the node.
  local onLostNode = q.parens([q.unreadyFor('node'), q.on('unless', q.wholeWorkload), noneReady]);

  // After five minutes Kubernetes evicts a lost node's pods, and they stop being unready. With no
  // kubelet to stop them they soon are overdue, so that time is added to the time they were unready.
  // A pod on a working node can be overdue for a moment, hence the 30 s.
  local workloadOnNode = q.wholeWorkload + ['node'];
  local notStopped = 'blocked_by=~"containers|kubelet"';
  local evictedFromLostNode = q.parens([
    q.parens([
      q.max(workloadOnNode, q.over('last_over_time', q.unreadyFor('node'), config.alerts.PodNotReady.window)),
      q.on('and', workloadOnNode),
      q.metric('pod_overdue_info', notStopped),
    ]),
    q.on('+', q.wholeWorkload) + ' group_left ()',
    q.max(q.wholeWorkload, q.metric('pod_terminating_overdue_seconds', notStopped) + ' > 30'),
  ]);

  local podNotReady =
    local ofNode = q.cluster + ['node'];
    local podsOnNode(metric, matchers) = 'topk(3, max by (namespace, pod) (%s))' % text.ownMetric(metric, matchers);
    local pod = '{{ .Labels.namespace }}/{{ .Labels.pod }}';
    local unreadyFor(reasons) = text.ownMetric('pod_unready_oldest_seconds', 'reason=~"%s"' % reasons);
    local streak = text.ownMetric('container_crash_streak');
    local aboutWorkload =
      'A pod of %s has not been Ready for {{ $value | humanizeDuration }}.' % text.workload
      + text.unreadyPodOf('topk(1, %s or (%s unless on () %s))' % [unreadyFor('probe|gate'), unreadyFor('crash'), streak]);
    local aboutNode =
      'Node {{ $labels.node }} has not reported on its pods for at least {{ $value | humanizeDuration }}.'
      + text.each(ofNode, podsOnNode('pod_unready_oldest_seconds', 'reason="node"'), ' Pod %s is not Ready.' % pod)
      + text.each(ofNode, podsOnNode('pod_overdue_info', notStopped), ' Pod %s cannot be stopped.' % pod);
    local either = '{{ if $labels.workload }}%s{{ else }}%s{{ end }}';
    {
      name: 'PodNotReady',
      value: q.parens([
        unreadyByWorkload,
        'or',
        q.max(ofNode, q.lines([onLostNode, 'or', evictedFromLostNode])),
      ]),
      comparison: '>',
      meaning: 'seconds that a pod has been unready for `probe`, `gate` or `node`, or since a crash that did not recur',
      summary: 'A pod has stopped being Ready.',
      description: either % [aboutWorkload, aboutNode],
      dashboard: either % [text.workloadDashboard, text.dashboard('nodes', ['node'])],
    };

  // Losses at one moment count as one minute. Losses that are spread out may still be one for each
  // replica, so there must also be more of them than pods. increase() extrapolates, hence the 1.25.
  local flapping =
    local window = config.alerts.ReadinessFlapping.window;
    local losses = q.metric('pod_readiness_losses_total', 'reason="probe"');
    local hadLoss = q.group(q.workload, '%s > %s offset 1m' % [losses, losses]);
    local pods = q.sum(q.workload, q.lines([
      q.over('max_over_time', q.metric('pods_ready'), '1h'),
      'or',
      q.over('max_over_time', q.metric('pods_unready', 'reason="probe"'), '1h'),
    ]));
    local unreadyLately = q.over('last_over_time', text.ownMetric('pod_unready_oldest_seconds', 'reason="probe"'), window);
    {
      name: 'ReadinessFlapping',
      value: q.parens([
        q.overMinutes('count_over_time', hadLoss, window),
        'unless',
        q.parens([q.total(q.workload, q.increase(losses, '1h')), '<= 1.25 *', q.max(q.workload, pods)]),
      ]),
      comparison: '>=',
      meaning: 'minutes in the last %s in which a pod lost readiness to its probe, with more losses in an hour than pods'
               % duration.words(window),
      summary: "A workload's pods keep losing readiness.",
      description: 'Pods of %s lost readiness to their probe in {{ $value }} of the last %s.'
                   % [text.workload, duration.words(window)]
                   + text.ofWorkload('topk(1, %s)' % unreadyLately, ' One of them is pod %s%s.' % [text.pod, text.image]),
      dashboard: text.workloadDashboard,
    };

  { name: 'readiness', alerts: [workloadDown, podNotReady, flapping] }
