// Work that should run to completion.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local latestJobFailed = q.metric('job_last_failure_timestamp_seconds');
  local lastExit = ' Container {{ .Labels.container }} last failed with %s, in pod %s%s.' % [text.exit, text.pod, text.image];

  // The wait lets the exporter find out whether other Jobs fail with it.
  local jobFailed = text.aboutWorkload {
    name: 'JobFailed',
    heldBy: q.workload + ['shared_cause'],
    measuresFor: true,
    value: q.group(self.heldBy, '%s >= %d' % [q.problem('job_failed'), duration.seconds(config.alerts.JobFailed['for'])]),
    comparison: '>',
    meaning: '1 while the latest Job of a workload is one that failed',
    summary: 'A Job has failed.',
    sentence: 'The latest run of %s failed.' % text.workload,
    details:
      text.problems('reason="job_failed", detail="deadline"', ' It ran past its deadline.')
      + text.ofWorkload(
        'topk(1, %s)' % text.ownMetric('job_last_failure_info'),
        ' Pod %s ended with cause {{ .Labels.cause }}{{ with .Labels.by }}, by {{ . }}{{ end }}' % text.pod
        + '{{ if .Labels.exit_code }}, and exit code {{ .Labels.exit_code }} in container {{ .Labels.container }}{{ end }}.',
      ),
    rollout: '',
  };

  // Any owner may run pods to completion, so this names the kinds that cannot. Pods that a lost
  // node took with it have the outcome `node`, and count neither way.
  local batchPodsFailing =
    local window = config.alerts.BatchPodsFailing.window;
    local failed = q.metric(
      'pod_outcomes_total',
      'outcome=~"failed|deadline", workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|rollout"',
    );
    local failures = q.sum(q.workload, q.increase(failed, window));
    local successes = q.sum(q.workload, q.increase(q.metric('pod_outcomes_total', 'outcome="succeeded"'), window));
    local failing = q.max(q.workload, q.lines([failures, 'unless ' + q.parens([successes, '> 3 * ' + failures])]));
    local jobHasRecovered = q.parens([
      q.increase(q.metric('job_outcomes_total', 'outcome="succeeded"'), window) + ' > 0',
      '%s %s' % [q.on('unless', q.wholeWorkload), latestJobFailed],
      '%s %s > 0' % [q.on('unless', q.wholeWorkload), q.increase(failed, '3m')],
    ]);
    // A pod that fails every 25 minutes gives now 3 in an hour and now 2. Taking the highest count
    // of 20 minutes evens that out, and unlike keep_firing_for it ends once a Job succeeds.
    local linger = '20m';
    local count = q.parens([
      q.overMinutes('max_over_time', failing, linger),
      q.on('unless', q.wholeWorkload) + ' ' + jobHasRecovered,
    ]);
    local counted = q.over('last_over_time', q.metric('pod_outcomes_total', 'outcome=~"failed|deadline"'), window);
    text.aboutWorkload {
      name: 'BatchPodsFailing',
      value: q.withPastCause(count, counted, 'failed_pods|job_failed|crash', window, linger, 'shared_cause="widespread"'),
      comparison: '>=',
      meaning: 'failed pods in the last %s, if at least a quarter of those that finished, until a Job succeeds'
               % duration.words(window),
      summary: 'Pods that should run to completion are failing.',
      sentence: 'About {{ $value | printf "%%.0f" }} pods of %s failed in the last %s, at least a quarter of those that finished.'
                % [text.workload, duration.words(window)],
      details: text.ofWorkload(text.lastFailure('cause!~"completed|node"'), lastExit),
      rollout: '',
    };

  { name: 'jobs', alerts: [jobFailed, batchPodsFailing] }
