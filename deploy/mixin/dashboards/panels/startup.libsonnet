// How long pods take to become Ready.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),
  local common = (import '../lib/common.libsonnet')(config),

  local histogram = 'pod_startup_duration_seconds',
  local meaning = "From a pod's creation to its first Ready.",
  local empty = 'No start-ups seen',
  local oldest = q.series('pod_startup_oldest_seconds'),

  slowestTable: common.slowest('Slowest to start', 'Mean start-up time in the time range.', empty, histogram),

  stillStartingTable: table.new(
    'Still starting',
    "The age of each workload's oldest pod that has not been Ready yet, by the phase that it is in.",
    'No starting pods seen',
    [
      table.seconds('Age', 90, q.top(50, q.max(q.workload + ['phase'], oldest))),
      table.word('phase', 'Phase', 100, words.phases),
    ] + table.whichWorkload,
  ),

  startedTile: common.countTile(
    'Pods started', 'Pods that finished starting up in the time range.', q.series(histogram + '_count'), self.slowestTable
  ),

  meanTile: panel.tile(
    'Mean start-up', meaning + ' Over the time range.', q.mean([], histogram), self.slowestTable
  ) + panel.measure('s'),

  percentileTile: panel.tile(
    '95th percentile',
    meaning + ' Estimated from buckets, over the time range.',
    q.quantile('0.95', [], q.increase(q.series(histogram + '_bucket'))),
    self.slowestTable,
  ) + panel.measure('s'),

  time: common.heatmap('Start-up time', meaning, histogram),
  percentiles: common.percentiles('Start-up percentiles', meaning, empty, histogram),

  byPhase:
    local seconds = q.perStep(['phase'], q.series('pod_startup_phase_seconds_total'));
    local pods = q.perStep([], q.series(histogram + '_count'));
    panel.bars(
      'Start-up time by phase',
      'The mean time that a pod spent in each phase. The whole bar is the mean start-up time.',
      empty,
      // A step with no start-up is divided by 1, so that it keeps its place between the bars.
      [panel.range('%s\n/ on () group_left ()\nclamp_min(%s, 1)' % [seconds, pods], '{{phase}}')],
    ) + panel.defaults({ unit: 's', decimals: 1 }) + panel.coloured(words.phases),

  oldestByPhase: panel.lines(
    'Oldest pod still starting',
    'The age of the oldest pod that has not been Ready yet, by the phase that it is in.',
    'No starting pods seen',
    's',
    [panel.range(q.max(['phase'], oldest), '{{phase}}')],
  ) + panel.coloured(words.phases),
}
