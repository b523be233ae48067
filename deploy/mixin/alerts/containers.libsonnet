// Containers that die.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local notDebug = 'container_type!="ephemeral"';
  local latestKill(query) =
    text.ofContainer(query, ' The latest kill was in pod %s%s.' % [text.pod, text.image]);

  // A kill is seen as an exit, as a process by the node agent, or as both, so the higher of the two
  // counters gives the number of kills. The gauges stand in for the first of them where a counter
  // cannot show it: during --zero-hold, and when it came before the exporter started.
  local oomKilled =
    local window = config.alerts.ContainerOOMKilled.window;
    local exits = q.increase(q.metric('container_oom_kills_total', notDebug), window);
    local processes = q.increase(q.metric('container_process_oom_kills_total', notDebug), window);
    local eitherTime(ofExit, ofProcess) = '%s or %s' % [
      q.over('max_over_time', ofExit('container_last_failure_timestamp_seconds'), window),
      q.over('max_over_time', ofProcess('container_last_process_oom_kill_timestamp_seconds'), window),
    ];
    local lastKill = eitherTime(
      function(name) q.metric(name, 'cause="oom", ' + notDebug),
      function(name) q.metric(name, notDebug),
    );
    local ownLastKill = eitherTime(function(name) text.ownMetric(name, 'cause="oom"'), text.ownMetric);
    local count = q.parens([
      q.max(q.container, q.lines([
        q.sum(q.container, exits),
        'or label_replace(%s, "of", "processes", "", "")' % q.sum(q.container, processes),
      ])) + ' > 0',
      'or ' + q.group(q.container, 'time() - (%s) < %d' % [lastKill, duration.seconds(window)]),
    ]);
    text.aboutWorkload {
      name: 'ContainerOOMKilled',
      value: q.withPastCause(count, '(%s or %s or %s)' % [exits, processes, lastKill], 'crash', window),
      comparison: '>',
      meaning: 'OOM kills in the last ' + duration.words(window),
      summary: 'A container was killed for running out of memory.',
      sentence: 'Container %s was OOM-killed in the last %s.' % [text.container, duration.words(window)],
      details: latestKill('topk(1, %s)' % ownLastKill) + text.ofContainer(
        'topk(1, %s > 0)' % text.ownMetric('container_oom_memory_limit_bytes'),
        ' Its memory limit was {{ .Value | humanize1024 }}B.',
      ) + text.ofContainer(
        'topk(1, %s %s %s)' % [
          text.ownMetric('container_last_process_oom_kill_timestamp_seconds'),
          q.on('unless', ['container']),
          text.ownMetric('container_last_failure_timestamp_seconds', 'cause="oom"'),
        ],
        ' A process in it was killed, which need not have restarted it.',
      ),
    };

  local crashing =
    local failedHooks = q.increase(text.ownMetric('container_hook_failures_total', 'hook="poststart"'), '15m');
    text.aboutWorkload {
      name: 'ContainerCrashing',
      heldBy: q.container + ['shared_cause'],
      measuresFor: true,
      value: q.max(self.heldBy, q.metric('container_problem_crashes')),
      comparison: '>=',
      condition: '%s %s >= %d' % [
        q.on('and', q.wholeWorkload),
        q.problem('crash'),
        duration.seconds(config.alerts.ContainerCrashing['for']),
      ],
      meaning: 'crashes in a row, in the pod that has most. `For` runs from the first',
      summary: 'A container keeps exiting and being restarted.',
      sentence: 'Container %s has crashed {{ $value }} times in a row.' % text.container,
      details:
        text.ofContainer(
          text.lastFailure('cause=~"oom|start_error|probe|error|completed"'),
          ' The latest crash had %s%s, in pod %s%s.' % [text.exit, text.detail, text.pod, text.image],
        )
        + text.ofContainer('topk(1, %s > 0)' % failedHooks, ' Its {{ .Labels.hook }} hook failed.'),
    };

  local killedAfterGrace =
    local window = config.alerts.ContainerKilledAfterGrace.window;
    local exits = q.metric('container_exits_total', 'cause="grace_expired", ' + notDebug);
    text.aboutWorkload {
      name: 'ContainerKilledAfterGrace',
      value: q.total(q.container, q.increase(exits, window)),
      comparison: '>',
      meaning: 'kills at the end of the grace period in the last ' + duration.words(window),
      summary: 'A container did not stop within its grace period.',
      description: 'Container %s was still running when its grace period ended, and got SIGKILL.' % text.container
                   + latestKill(text.lastFailure('cause="grace_expired"', window)),
    };

  { name: 'containers', alerts: [oomKilled, crashing, killedAfterGrace] }
