// What many workloads fail for. Each alert has the label shared_cause, as its victims have, and
// fires no later than the first of them.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local cause = q.cluster + ['shared_cause', 'subject'];
  local subjectAs(label, expression) = 'label_replace(%s, "%s", "$1", "subject", "(.*)")' % [expression, label];
  local hasVictimDown(matchers) =
    '%s >= %d' % [q.metric('shared_cause_down_seconds', matchers), duration.seconds(config.alerts.WorkloadDown['for'])];

  // A queue for the autoscaler has a shared cause too, but it is no news until one has waited long.
  local victimsOnceOneAlerts(matchers) = q.lines([
    q.metric('shared_cause_workloads', matchers),
    '%s (%s > 0 or %s)' % [q.on('and', cause), q.metric('shared_cause_lasting_workloads'), hasVictimDown('')],
  ]);
  local overview = { command: 'status -A', dashboard: text.dashboard('overview') };

  local podsOfNode(matchers, sentence) = text.each(
    q.cluster + ['node'],
    'topk(3, %s)' % q.max([config.namespaceLabel, 'pod'], text.ownMetric('workload_problem_detail_seconds', matchers)),
    sentence % ('{{ .Labels.%s }}/{{ .Labels.pod }}' % config.namespaceLabel),
  );

  local nodeLost = text.aboutNode {
    name: 'NodeLost',
    heldBy: q.cluster + ['node'],
    value: q.max(self.heldBy, q.metric('node_lost_seconds')),
    comparison: '>',
    // A Job that a short reboot ended is a victim with no outage, and so with no time to give.
    condition: 'or ' + q.max(self.heldBy, subjectAs('node', q.lines([
      hasVictimDown('shared_cause="node"'),
      'or 0 * (%s > 0)' % q.metric('shared_cause_lasting_workloads', 'shared_cause="node"'),
    ]))),
    meaning: 'seconds that a node with pods has been lost; sooner, or after a reboot, with the first alert of a victim',
    summary: 'A node has stopped working under its pods.',
    description: 'Node {{ $labels.node }} was lost or rebooted{{ if $value }} at least %s ago, and its pods are not back{{ end }}.' % text.howLong
                 + podsOfNode('reason="node"', ' It has pod %s.')
                 + podsOfNode('reason="job_failed", cause="node"', ' That ended pod %s, whose Job failed.'),
  };

  local nodeRebooting =
    local window = config.alerts.NodeRebooting.window;
    text.aboutNode {
      name: 'NodeRebooting',
      value: q.max(q.cluster + ['node'], q.increase(q.metric('node_reboots_total'), window)),
      comparison: '>=',
      meaning: 'reboots in the last ' + duration.words(window),
      summary: 'A node keeps rebooting.',
      description: 'Node {{ $labels.node }} rebooted about {{ $value | printf "%%.0f" }} times in the last %s.'
                   % duration.words(window),
    };

  local registryFailing = overview {
    name: 'RegistryFailing',
    sharedCause: 'registry',
    heldBy: q.cluster + ['registry'],
    subject: 'registry {{ $labels.registry }}',
    value: q.max(self.heldBy, subjectAs('registry', victimsOnceOneAlerts('shared_cause="registry"'))),
    comparison: '>=',
    meaning: 'workloads that fail for one registry, once the first has for 3 minutes or is down',
    summary: 'Several workloads cannot pull from one registry.',
    description: '{{ $value }} workloads are waiting for images after failing to pull from {{ $labels.registry }}.',
  };

  local manyWorkloadsFailing =
    local what = {
      capacity: 'find no node with room{{ with $labels.subject }}, for lack of {{ . }}{{ end }}',
      sandbox: 'cannot get a sandbox or its network{{ with $labels.subject }} on node {{ . }}{{ end }}',
      mount: 'cannot mount a volume{{ with $labels.subject }} on node {{ . }}{{ end }}',
      admission: 'have their pods refused by the webhook {{ $labels.subject }}',
      widespread: 'began to fail within minutes of each other. Look for what they share',
    };
    overview {
      name: 'ManyWorkloadsFailing',
      heldBy: cause,
      subject: 'the shared cause {{ $labels.shared_cause }}',
      value: q.max(cause, victimsOnceOneAlerts('shared_cause!~"node|registry"')),
      comparison: '>',
      meaning: 'workloads that fail for any other [shared cause](#shared-causes), once the first is old enough to alert',
      summary: 'Many workloads fail for one cause.',
      description: '{{ $value }} workloads %s.' % std.join('', [
        '{{ if eq $labels.shared_cause "%s" }}%s{{ end }}' % [kind, what[kind]]
        for kind in std.objectFields(what)
      ]),
    };

  // Nobody is sent this one. It is there for the example route's inhibition.
  local victimsKeepChanging =
    local kind = q.cluster + ['shared_cause'];
    local waves = q.metric('shared_cause_waves');
    local window = config.alerts.VictimsKeepChanging.window;
    overview {
      name: 'VictimsKeepChanging',
      value: q.parens([q.max(kind, waves) + ' > 0', 'or ' + q.max(kind, q.over('last_over_time', waves, window))]),
      comparison: '>',
      meaning: 'five-minute spans in which a shared cause gained or lost victims, until %s after it ends' % duration.words(window),
      summary: 'A shared cause has been told often enough.',
      description: 'The victims of the shared cause {{ $labels.shared_cause }} have changed {{ $value }} times.',
    };

  { name: 'causes', alerts: [nodeLost, nodeRebooting, registryFailing, manyWorkloadsFailing, victimsKeepChanging] }
