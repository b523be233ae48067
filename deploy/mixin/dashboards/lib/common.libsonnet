// The shapes of panel that many subjects share: a query and its display, in one call.
local panel = import 'panel.libsonnet';

function(config) {
  local q = (import 'query.libsonnet')(config),
  local table = (import 'table.libsonnet')(config),
  local legend(label) = '{{%s}}' % label,
  local labelsOf(columns) = [column.label for column in columns],

  // A tile with a counter's rise over the time range.
  countTile(title, description, counter, leadsTo):
    panel.tile(title, description, q.orZero(q.total([], q.inRange(counter))), leadsTo),

  // The 50 workloads where a counter rose most over the time range, split by the labels of `columns`.
  ranking(title, description, empty, heading, counter, columns):
    local counts = q.top(50, q.perWorkload(labelsOf(columns), q.inRange(counter)));
    table.new(title, description, empty, [table.count(heading, 90, counts)] + columns + table.whichWorkload),

  // The 50 workloads with the highest mean of a histogram over the time range.
  slowest(title, description, empty, histogram, columns=[]):
    local means = q.top(50, q.mean(q.workload + labelsOf(columns), histogram));
    table.new(title, description, empty, [table.seconds('Mean', 90, means)] + columns + table.whichWorkload),

  barsBy(label, title, description, empty, counter):
    panel.bars(title, description, empty, [panel.range(q.perStep([label], counter), legend(label))]),

  levelsBy(label, title, description, empty, gauge):
    panel.levels(title, description, empty, [panel.range(q.total([label], gauge), legend(label))]),

  heatmap(title, description, histogram): panel.heatmap(title, description, q.bucketsPerStep(histogram)),

  percentiles(title, description, empty, histogram):
    local buckets = q.rate(q.series(histogram + '_bucket'));
    panel.lines(title, description + ' Estimated from buckets.', empty, 's', [
      panel.range(q.quantile('0.5', [], buckets), 'median'),
      panel.range(q.quantile('0.95', [], buckets), '95th percentile'),
    ]),

  // Keeps the ten workloads of a graph that `weight` ranks highest.
  local named = [q.cluster, 'namespace', 'workload'],
  workloadLabels: named,
  tenWorkloads(expr, weight):
    panel.range(q.and(expr, named, q.top(10, q.total(named, weight))), legend(q.cluster) + ' {{namespace}}/{{workload}}'),
}
