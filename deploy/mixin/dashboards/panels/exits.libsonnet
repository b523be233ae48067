// Containers that exit, crash and restart.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),
  local common = (import '../lib/common.libsonnet')(config),

  local notDebugging = 'container_type!="ephemeral"',
  local exits = q.series('container_exits_total'),
  local unexpected = q.series('container_exits_total', ['cause=~"oom|start_error|probe|error"', notDebugging]),
  local restarts = q.series('container_restarts_total'),
  local container = q.workload + ['container'],
  local streaks = q.max(container, q.series('container_crash_streak', [notDebugging])),
  local crashLoop = 3,

  failuresTable(matchers=[]):
    local key = container + ['cause'];
    local times = q.series('container_last_failure_timestamp_seconds', [notDebugging] + matchers);
    local latest = q.highest(key, q.max(key + ['exit_code', 'detail', 'pod', 'node', 'image'], times));
    local age = 'clamp_min(time() - %s, 0)' % latest;
    // A streak goes on the row of its container's latest cause, which shows however old it is.
    local ongoing = q.and(q.withLabels(streaks, container, ['cause'], q.highest(container, times)), key, times);
    local recent = q.group(key, 'time() - %s < $__range_s' % times);
    local streakOrZero = q.or(ongoing, key, '0 * ' + recent);
    table.new(
      'Crash streaks and latest failures',
      |||
        The latest failed exit in the time range, for each container and cause. Streak is the number
        of crashes in a row, and is blank once the container has recovered.
      |||,
      'No failed exits seen',
      [
        table.count('Streak', 75, streakOrZero) {
          settings+: {
            'custom.cellOptions': { type: 'color-background', mode: 'basic' },
            color: { mode: 'thresholds' },
            thresholds: panel.thresholds([{ value: 0, color: 'transparent' }, { value: crashLoop, color: 'dark-red' }]),
            mappings: [{ type: 'value', options: { '0': { text: ' ' } } }],
          },
        },
        table.cause,
        table.exitCode,
        table.detail,
        table.seconds('Ago', 85, q.and(age, key, streakOrZero)),
      ] + table.whichPod + [table.container, table.image],
      order=[table.descending('Streak'), table.ascending('Ago')],
    ),

  crashLoopsTile: panel.tile(
    'Crash loops',
    'Containers that have crashed %d or more times in a row, and have not recovered. Replicas count once.' % crashLoop,
    q.orZero(q.count([], '%s >= %d' % [streaks, crashLoop])),
    self.failuresTable(),
  ) + panel.alarm('red'),

  oomTile: common.countTile(
    'OOM kills',
    'Runs reported as OOMKilled in the time range. Killed workers are on the workload dashboard, under Containers.',
    q.series('container_oom_kills_total'),
    self.failuresTable(),
  ) + panel.alarm('red'),

  local howItEnded = [table.cause, table.exitCode, table.container],

  exitsTable: common.ranking(
    'Exits by container, code and cause',
    'Every way that a run ended in the time range. The code is unknown where the API never showed it.',
    'No exits seen',
    'Exits',
    exits,
    howItEnded + [table.label('container_type', 'Container type', 130)],
  ),

  unexpectedTable: common.ranking(
    'Unexpected exits by workload',
    'Exits in the time range with the cause oom, start_error, probe or error.',
    'No unexpected exits seen',
    'Exits',
    unexpected,
    howItEnded,
  ),

  restartsTable: common.ranking(
    'Most restarts',
    'Restarts in the time range. A loop that exits with 0 shows here, and not among the unexpected exits.',
    'No restarts seen',
    'Restarts',
    restarts,
    [table.container],
  ),

  exitsTile(leadsTo):
    common.countTile('Exits', 'Container runs that ended in the time range, for any cause.', exits, leadsTo),

  unexpectedTile(leadsTo): common.countTile(
    'Unexpected exits',
    'Exits in the time range with the cause oom, start_error, probe or error. Debug containers are left out.',
    unexpected,
    leadsTo,
  ) + panel.alarm('red'),

  restartsTile(leadsTo): common.countTile(
    'Restarts', 'Runs in the time range that followed an earlier one in the same pod.', restarts, leadsTo
  ) + panel.alarm('orange'),

  startsTile(leadsTo): common.countTile(
    'Starts', 'Processes that began in the time range, restarts included.', q.series('container_starts_total'), leadsTo
  ),

  unexpectedByWorkload: panel.bars(
    'Unexpected exits over time',
    'Exits with the cause oom, start_error, probe or error. The ten workloads that had most.',
    'No unexpected exits seen',
    [common.tenWorkloads(q.perStep(common.workloadLabels, unexpected), q.overGraph('increase', unexpected))],
  ),

  byCause: common.barsBy(
    'cause', 'Exits by cause', 'Why container runs ended. completed and shutdown are routine.', 'No exits seen', exits
  ) + panel.coloured(words.causes),

  unexpectedByCode: common.barsBy(
    'exit_code',
    'Unexpected exits by code',
    'A code above 128 is a signal. 128 is a failure to start.',
    'No unexpected exits seen',
    unexpected,
  ) + panel.renamed(words.exitCodes),

  restartsByContainer: common.barsBy(
    'container', 'Restarts by container', 'Runs that followed an earlier one in the same pod.', 'No restarts seen', restarts
  ),

  processKills: common.barsBy(
    'container',
    'Processes OOM-killed',
    'Processes that the kernel killed, whether or not their container ended. Only the node agent sees these.',
    'None seen, or no node agent',
    q.series('container_process_oom_kills_total'),
  ),

  runTime: common.heatmap(
    'Run time',
    "From a container's start to its exit. Short runs point at start-up, long ones at load or a leak.",
    'container_run_duration_seconds',
  ),

  hookFailures: common.barsBy(
    'hook',
    'Failed hooks',
    'postStart and preStop hooks that failed.',
    'No failed hooks seen',
    q.series('container_hook_failures_total'),
  ) + panel.coloured(words.hooks),
}
