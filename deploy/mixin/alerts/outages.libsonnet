// Workloads that serve nobody. A storm can raise thousands, so this alert has a group to itself.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);

  local isDown = '%s >= %d' % [q.metric('workload_down_seconds'), duration.seconds(config.alerts.WorkloadDown['for'])];

  local workloadDown = text.aboutWorkload {
    name: 'WorkloadDown',
    heldBy: q.workload + ['shared_cause'],
    measuresFor: true,
    value: q.lines([
      q.max(self.heldBy, isDown),
      // At a limit the wanted pods lose their workload before the outage does. Then they count as 1.
      q.on('and', q.wholeWorkload) + ' ' + q.parens([
        q.metric('workload_wanted_pods'),
        q.on('or', q.wholeWorkload) + ' ' + q.group(q.wholeWorkload, q.metric('workload_down_seconds')),
      ]),
    ]),
    comparison: '>',
    // An exporter that has lost its state cannot tell a replacement that waits from a first pod. So the
    // alert feeds itself, with the value 0, until a pod is Ready or none is left.
    condition: q.lines([
      'or 0 * ' + q.max(self.heldBy, 'ALERTS{alertname="KubeLifecycleWorkloadDown", alertstate="firing"}'),
      '  %s %s > 0' % [q.on('and', q.wholeWorkload), q.metric('pods_unready')],
      '  %s %s > 0' % [q.on('unless', q.wholeWorkload), q.metric('pods_ready')],
      '  %s %s' % [q.on('unless', q.wholeWorkload), isDown],
    ]),
    meaning: 'pods that should be Ready, while the workload is [down](#down)',
    summary: 'No pod of a workload is Ready.',
    sentence: 'The %s {{ if $value }}has been down for %s{{ else }}has no Ready pod{{ end }}.' % [text.workload, text.howLong],
    details: text.ofWorkload('topk(1, %s)' % text.ownMetric('workload_wanted_pods'), ' It has 0 of {{ .Value }} pods Ready.')
             + text.reasons('state="down"'),
  };

  { name: 'outages', alerts: [workloadDown] }
