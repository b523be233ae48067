// Containers that die.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local notDebug = 'container_type!="ephemeral"';

  // The counter gives the number of kills. The gauge stands in for the first of them where the
  // counter cannot show it: during --zero-hold, and when it came before the exporter started.
  local oomKilled =
    local window = config.alerts.ContainerOOMKilled.window;
    local kills = q.increase(q.metric('container_oom_kills_total', notDebug), window);
    local lastKill = q.metric('container_last_failure_timestamp_seconds', 'cause="oom", ' + notDebug);
    local isRecent = 'time() - %s < %d' % [q.over('max_over_time', lastKill, window), duration.seconds(window)];
    {
      name: 'ContainerOOMKilled',
      value: q.parens([q.total(q.container, kills) + ' > 0', 'or', q.group(q.container, isRecent)]),
      comparison: '>',
      meaning: 'OOM kills in the last ' + duration.words(window),
      summary: 'A container was killed for running out of memory.',
      description: 'Container %s was OOM-killed in the last %s.' % [text.container, duration.words(window)]
                   + text.ofContainer(
                     text.lastFailure('cause="oom"', window),
                     ' The latest kill was in pod %s%s.' % [text.pod, text.image],
                   ),
      dashboard: text.workloadDashboard,
    };

  local crashing =
    local failedHooks = q.increase(text.ownMetric('container_hook_failures_total', 'hook="poststart"'), '15m');
    {
      name: 'ContainerCrashing',
      value: q.max(q.container, q.metric('container_crash_streak', notDebug)),
      comparison: '>=',
      meaning: 'crashes in a row, in the pod that has most',
      summary: 'A container keeps exiting and being restarted.',
      description: 'Container %s has crashed {{ $value }} times in a row.' % text.container
                   + text.ofContainer(
                     text.lastFailure('cause=~"oom|start_error|probe|error|completed"'),
                     ' The latest crash had %s.' % text.exit,
                   )
                   + text.ofContainer('topk(1, %s > 0)' % failedHooks, ' Its {{ .Labels.hook }} hook failed.'),
      dashboard: text.workloadDashboard,
    };

  local killedAfterGrace =
    local window = config.alerts.ContainerKilledAfterGrace.window;
    local exits = q.metric('container_exits_total', 'cause="grace_expired", ' + notDebug);
    {
      name: 'ContainerKilledAfterGrace',
      value: q.total(q.container, q.increase(exits, window)),
      comparison: '>',
      meaning: 'kills at the end of the grace period in the last ' + duration.words(window),
      summary: 'A container did not stop within its grace period.',
      description: 'Container %s was still running when its grace period ended, and got SIGKILL.' % text.container
                   + text.ofContainer(
                     text.lastFailure('cause="grace_expired"', window),
                     ' The latest kill was in pod %s%s.' % [text.pod, text.image],
                   ),
      dashboard: text.workloadDashboard,
    };

  { name: 'containers', alerts: [oomKilled, crashing, killedAfterGrace] }
