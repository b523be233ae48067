// Pods and Jobs that are created, end, or cannot be created.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),
  local common = (import '../lib/common.libsonnet')(config),

  local outcomeColumn = table.word('outcome', 'Outcome', 100, words.outcomes),
  local jobFailures = q.max(q.workload + ['outcome'], q.series('job_last_failure_timestamp_seconds')),
  local blocked = q.max(q.workload + ['reason'], q.series('pod_creation_blocked_seconds')),

  failedJobsTable: table.new(
    'Jobs whose latest run failed',
    'A Job or CronJob stays here until a run succeeds. Its pod and code are among the latest failures.',
    'No failed Jobs seen',
    [table.seconds('Ago', 90, 'clamp_min(time() - %s, 0)' % jobFailures), outcomeColumn] + table.whichWorkload,
    order=[table.ascending('Ago')],
  ),

  failedJobsTile: panel.tile(
    'Failed Jobs',
    'Jobs and CronJobs whose latest run failed.',
    q.orZero(q.count([], q.group(q.workload, jobFailures))),
    self.failedJobsTable,
  ) + panel.alarm('red'),

  jobOutcomes: common.barsBy(
    'outcome',
    'Job outcomes',
    'Jobs that ended. One whose pod failed and was retried with success has succeeded.',
    'No Job seen to end',
    q.series('job_outcomes_total'),
  ) + panel.coloured(words.outcomes),

  blockedTable: table.new(
    'Workloads that cannot create pods',
    "The API server refuses the controller's pods, so there is no pod to look at. Describe the workload.",
    'No refused pods seen',
    [table.seconds('For', 90, blocked), table.word('reason', 'Reason', 100, words.creationReasons)] + table.whichWorkload,
  ),

  blockedTile: panel.tile(
    'Creation blocked',
    'Workloads whose controller cannot create pods now.',
    q.orZero(q.count([], q.group(q.workload, blocked))),
    self.blockedTable,
  ) + panel.alarm('red'),

  local unsuccessful = q.series('pod_outcomes_total', ['outcome!="succeeded"']),

  unsuccessfulTable: common.ranking(
    'Pods that did not succeed',
    'Pods that failed, ran past their deadline, were evicted or rejected, or ended with their node, in the time range.',
    'No failed pods seen',
    'Pods',
    unsuccessful,
    [outcomeColumn],
  ),

  unsuccessfulTile: common.countTile(
    'Failed pods', 'Pods that ended without success in the time range.', unsuccessful, self.unsuccessfulTable
  ) + panel.alarm('orange'),

  local belowTheLine(name) =
    panel.defaults({ min:: null }) + panel.overrides([panel.override(name, { 'custom.transform': 'negative-Y' })]),

  churn: panel.bars(
    'Pods created and deleted',
    'Pod objects that appeared and went. Rollouts and scaling show here.',
    'No pod seen to come or go',
    [
      panel.range(q.perStep([], q.series('pod_creations_total')), 'created'),
      panel.range(q.perStep([], q.series('pod_deletions_total')), 'deleted'),
    ],
  ) + panel.coloured(words.churn) + belowTheLine('deleted'),

  outcomes: common.barsBy(
    'outcome',
    'Pod outcomes',
    'Pods that ended by themselves, or were stopped by the kubelet or with their node.',
    'No pod seen to end',
    q.series('pod_outcomes_total'),
  ) + panel.coloured(words.outcomes),

  disruptions: common.barsBy(
    'reason',
    'Disruptions',
    'Pods marked as the target of a drain, preemption, taint or kubelet eviction.',
    'No disruptions seen',
    q.series('pod_disruptions_total'),
  ) + panel.coloured(words.disruptionReasons),
}
