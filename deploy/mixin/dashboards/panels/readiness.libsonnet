// Pods that are not Ready, and pods that stop being Ready.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),
  local common = (import '../lib/common.libsonnet')(config),

  local unscheduled = 'resources|volume|placement',
  local harmless = 'starting|gated',
  local failing = 'reason!~"%s"' % harmless,
  local key = q.workload + ['reason'],

  // The exporter names a pod once it has had its reason for 30 s, which leaves out a rollout's.
  local oldest(matchers) = q.series('pod_unready_oldest_seconds', matchers),
  local named(matchers) = q.group(key, oldest(matchers)),
  local unready(matchers) = q.and(q.perWorkload(['reason'], q.series('pods_unready')), key, oldest(matchers)),
  local ready = q.perWorkload([], q.series('pods_ready')),
  local noneReady(matchers) = q.and(named(matchers), q.workload, ready + ' == 0'),
  local down(matchers) = noneReady(matchers + ['reason!~"%s|%s"' % [harmless, unscheduled]]),

  // A row takes the first that fits.
  local impacts(matchers) = [
    { rank: 4, text: 'Down', color: 'dark-red', rows: down(matchers) },
    { rank: 3, text: 'Pending', color: 'dark-orange', rows: noneReady(matchers + [failing]) },
    { rank: 2, text: 'Degraded', color: 'light-yellow', rows: named(matchers + [failing]) },
    { rank: 1, text: 'Starting', color: 'transparent', rows: named(matchers) },
  ],
  local impactColumn(impacts) =
    local ranks = std.join('\nor\n', ['%d * %s' % [each.rank, q.block(each.rows)] for each in impacts]);
    local looks = { [std.toString(each.rank)]: { text: each.text, color: each.color } for each in impacts };
    table.count('Impact', 90, ranks) {
      settings+: {
        'custom.align': 'left',
        'custom.cellOptions': { type: 'color-background', mode: 'basic' },
        mappings: [{ type: 'value', options: looks }],
      },
    },
  local reasonColumn = table.word('reason', 'Reason', 90, words.unreadyReasons),

  unreadyTable(matchers=[]):
    // Replicas can name different pods, and a row has room for one.
    local longest = q.highest(key, q.max(key + ['pod', 'node', 'detail', 'image'], oldest(matchers)));
    table.new(
      'Pods that are not Ready',
      |||
        One row for each workload and reason, with the pod that has had it longest, from 30 s on.
        Down: no pod is Ready. Pending: no pod is Ready, and these wait for a node. Degraded: other
        pods are Ready. Starting: nothing is known to be wrong.
      |||,
      'No pod seen unready for 30 s',
      [
        impactColumn(impacts(matchers)),
        reasonColumn,
        table.detail,
        table.seconds('For', 90, longest),
        table.count('Unready', 95, unready(matchers)),
        table.count('Ready', 60, q.and(ready, q.workload, oldest(matchers))),
      ] + table.whichPod + [table.image],
      order=[table.descending('Impact'), table.descending('Unready'), table.descending('For')],
    ),

  downTile: panel.tile(
    'Workloads down',
    'Workloads that have no Ready pod now, and a pod that has been failing on its node for 30 s.',
    q.orZero(q.count([], q.group(q.workload, down([])))),
    self.unreadyTable(),
  ) + panel.alarm('red'),

  failingTile: panel.tile(
    'Pods failing',
    'Pods that are not Ready now, for a reason that has lasted 30 s. Those that are only starting are left out.',
    q.orZero(q.sum([], unready([failing]))),
    self.unreadyTable(),
  ) + panel.alarm('red'),

  failingByWorkload:
    local pods = q.series('pods_unready', [failing]);
    panel.levels(
      'Failing pods by workload',
      'Pods that are not Ready, other than those that are only starting. The ten workloads that had most, for longest.',
      'No failing pods seen',
      [common.tenWorkloads(q.total(common.workloadLabels, pods), q.overGraph('sum_over_time', pods))],
    ),

  unreadyByReason: common.levelsBy(
    'reason',
    'Unready pods by reason',
    'Pods that should be Ready and are not.',
    'No unready pods seen',
    q.series('pods_unready'),
  ) + panel.coloured(words.unreadyReasons),

  local losses = q.series('pod_readiness_losses_total'),

  lossesTable: common.ranking(
    'Readiness lost',
    'How often a Ready pod stopped being Ready in the time range. A pod that flaps shows here.',
    'No loss of readiness seen',
    'Losses',
    losses,
    [reasonColumn],
  ),

  lossesTile: common.countTile(
    'Readiness losses', 'Times that a Ready pod stopped being Ready in the time range.', losses, self.lossesTable
  ) + panel.alarm('orange'),

  lossesByReason: common.barsBy(
    'reason',
    'Readiness lost, by reason',
    'Ready pods that stopped being Ready, without being deleted or finishing.',
    'No loss of readiness seen',
    losses,
  ) + panel.coloured(words.unreadyReasons),

  recoveryTime: common.heatmap(
    'Time to be Ready again', 'From a loss of readiness to the next Ready.', 'pod_unready_duration_seconds'
  ),

  waitingByReason: common.levelsBy(
    'reason',
    'Containers waiting',
    'Containers that are not running, by the reason that the kubelet gives.',
    'No waiting containers seen',
    q.series('containers_waiting'),
  ) + panel.coloured(words.waitingReasons),
}
