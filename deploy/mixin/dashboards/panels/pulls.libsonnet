// Image pulls.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),
  local common = (import '../lib/common.libsonnet')(config),

  local histogram = 'image_pull_duration_seconds',
  local empty = 'No pulls seen',
  local pulled = q.series('image_pulls_total', ['result="pulled"']),
  local failures = q.series('image_pull_failures_total'),

  slowestTable: common.slowest('Slowest pulls', 'Mean pull time in the time range.', empty, histogram, [table.registry]),

  failuresTable: common.ranking(
    'Failed pulls by workload',
    'Failed attempts in the time range.',
    'No failed pulls seen',
    'Failures',
    failures,
    [table.word('reason', 'Reason', 110, words.pullReasons), table.registry],
  ),

  pulledTile: common.countTile('Images pulled', 'Images fetched from a registry in the time range.', pulled, self.slowestTable),

  cachedTile:
    local count(matchers) = q.total([], q.inRange(q.series('image_pulls_total', matchers)));
    panel.tile(
      'Cached images',
      'The share of the images asked for in the time range that needed no pull.',
      q.ratio(q.orZero(count(['result="cached"'])), count([])),
      self.byRegistry,
    ) + panel.measure('percentunit'),

  failuresTile(leadsTo):
    common.countTile('Failed pulls', 'Failed attempts to pull an image in the time range.', failures, leadsTo)
    + panel.alarm('orange'),

  byRegistry: panel.bars(
    'Pulls by registry',
    'Images that were fetched, and images that were already on the node.',
    empty,
    [panel.range(q.perStep(['registry', 'result'], q.series('image_pulls_total')), '{{registry}} {{result}}')],
  ),

  timeByRegistry: panel.lines(
    'Pull time by registry',
    'The 95th percentile of successful pulls. Estimated from buckets.',
    empty,
    's',
    [panel.range(q.quantile('0.95', ['registry'], q.rate(q.series(histogram + '_bucket'))), '{{registry}}')],
  ),

  failuresByReason: common.barsBy(
    'reason',
    'Failed pulls by reason',
    'Failed attempts. The kubelet drops Events when a pod has many, so this is a lower bound.',
    'No failed pulls seen',
    failures,
  ) + panel.coloured(words.pullReasons),

  time: common.heatmap('Pull time', 'The time that a successful pull took, without its wait in the queue.', histogram),

  queueTime: common.heatmap(
    'Time queued', 'The time that a pull waited behind other pulls on its node.', 'image_pull_queue_duration_seconds'
  ),
}
