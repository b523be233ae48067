// How long pods take to stop and go, and what holds them.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),
  local common = (import '../lib/common.libsonnet')(config),

  local shutdown = 'pod_shutdown_duration_seconds',
  local shutdownMeaning = 'From the request to delete a pod until its last container stopped.',
  local terminating = 'pod_terminating_duration_seconds',
  local terminatingMeaning = 'From the request to delete a pod until the object was gone.',
  local empty = 'No deletions seen',
  local killed = q.series('container_exits_total', ['cause="grace_expired"']),

  // A pod that uses all its grace period is always a moment late, since it is killed only then.
  local lateSeconds = 30,
  local key = q.workload + ['blocked_by'],
  local overdue = '%s >= %d' % [q.max(key, q.series('pod_terminating_overdue_seconds')), lateSeconds],

  overdueTable: table.new(
    'Deletions past their deadline',
    "Each workload's terminating pod that is furthest past its deadline, from %d s on, and what holds it." % lateSeconds,
    'No overdue deletions seen',
    [
      table.seconds(
        'Late by', 90, q.withLabels(overdue, key, ['pod', 'node', 'finalizer'], q.highest(key, q.series('pod_overdue_info')))
      ),
      table.word('blocked_by', 'Held by', 100, words.blockers),
      table.label('finalizer', 'Finalizer', 220),
    ] + table.whichPod,
  ),

  overdueTile: panel.tile(
    'Late deletions',
    'Workloads with a terminating pod that is %d s or more past its deadline.' % lateSeconds,
    q.orZero(q.count([], q.group(q.workload, overdue))),
    self.overdueTable,
  ) + panel.alarm('orange'),

  slowestTable: common.slowest('Slowest to shut down', 'Mean shutdown time in the time range.', empty, shutdown),

  killedTable: common.ranking(
    'Killed after grace, by workload',
    'Containers that did not stop on SIGTERM in time.',
    'No kills after grace seen',
    'Kills',
    killed,
    [table.container],
  ),

  killedTile: common.countTile(
    'Killed after grace',
    'Containers that got SIGKILL at the end of their grace period in the time range.',
    killed,
    self.killedTable,
  ) + panel.alarm('orange'),

  deletedTile: common.countTile(
    'Pods deleted', 'Pod objects that went in the time range.', q.series('pod_deletions_total'), self.timeToGo
  ),

  terminatingTile: panel.tile(
    'Terminating now', 'Pods that are being deleted.', q.orZero(q.total([], q.series('pods_terminating'))), self.byBlocker
  ),

  meanTile: panel.tile(
    'Mean shutdown', shutdownMeaning + ' Over the time range.', q.mean([], shutdown), self.slowestTable
  ) + panel.measure('s'),

  byBlocker: common.levelsBy(
    'blocked_by',
    'Pods terminating',
    'Pods being deleted, by what they wait for: their containers, the kubelet or a finalizer.',
    'No terminating pods seen',
    q.series('pods_terminating'),
  ) + panel.coloured(words.blockers),

  shutdownTime: common.heatmap('Shutdown time', shutdownMeaning, shutdown),
  shutdownPercentiles: common.percentiles('Shutdown percentiles', shutdownMeaning, empty, shutdown),
  timeToGo: common.heatmap('Time to disappear', terminatingMeaning, terminating),
  timeToGoPercentiles: common.percentiles(
    'Time to disappear, percentiles',
    "A gap above the shutdown time is the kubelet's clean-up, or a finalizer.",
    empty,
    terminating,
  ),

  exitCodes: common.barsBy(
    'exit_code',
    'Exit codes during shutdown',
    '0 and 143 are clean stops. Other codes are a failing shutdown path, or the kill at the end of the grace period.',
    empty,
    q.series('container_exits_total', ['cause=~"shutdown|grace_expired"']),
  ) + panel.renamed(words.exitCodes),
}
