// What is wrong now, as the exporter's diagnosis says. Nothing is judged here.
local panel = import '../lib/panel.libsonnet';
local words = import '../lib/words.libsonnet';

function(config) {
  local q = (import '../lib/query.libsonnet')(config),
  local table = (import '../lib/table.libsonnet')(config),

  local key = q.workload + ['reason'],
  local details(matchers) = q.series('workload_problem_detail_seconds', matchers),
  local ofAllWorkloads = ' It is the same whichever workload is chosen.',

  // The column holds a rank, so that the table can be sorted by it.
  local states = [
    { rank: 4, state: 'down', text: 'Down', color: 'dark-red' },
    { rank: 3, state: 'failing', text: 'Failing', color: 'dark-orange' },
    { rank: 2, state: 'stuck', text: 'Stuck', color: 'light-yellow' },
    { rank: 1, state: 'slow', text: 'Slow', color: 'transparent' },
  ],
  local stateColumn(matchers) =
    local ranked(each) = each.rank + ' * ' + q.group(key, details(matchers + ['state="' + each.state + '"']));
    local looks = { [std.toString(each.rank)]: { text: each.text, color: each.color } for each in states };
    table.count('State', 75, std.join('\nor\n', std.map(ranked, states))) {
      settings+: {
        'custom.align': 'left',
        'custom.cellOptions': { type: 'color-background', mode: 'basic' },
        mappings: [{ type: 'value', options: looks }],
      },
    },
  local sharedCauseColumn = table.label('shared_cause', 'Shared', 85) { settings: { 'custom.width': 95 } },
  // It can name a Secret or a volume. Inspecting the cell shows it whole.
  local detailColumn = table.label('detail', 'Detail', 75) { settings+: { 'custom.inspect': true } },

  problemsTable(matchers=[]):
    // Replicas can name different pods, and a row has room for one.
    local longest = q.highest(key, q.max(key + ['shared_cause', 'pod', 'node', 'detail', 'image'], details(matchers)));
    local pods(name) = q.and(q.perWorkload([], q.series(name)), q.workload, details(matchers));
    table.new(
      'Problems',
      |||
        One row for each workload and reason, as `status` has, with the worst pod. Down: no pod is Ready.
        Stuck: a pod waits for a node, or to go. Slow: nothing is known to be wrong. Shared: other
        workloads fail for this cause too.
      |||,
      'No problem seen',
      [
        stateColumn(matchers),
        table.word('reason', 'Reason', 120, words.problemReasons),
        detailColumn,
        table.seconds('For', 80, longest),
        table.count('Ready', 60, pods('pods_ready')),
        table.count('Of', 50, pods('workload_wanted_pods')),
        sharedCauseColumn,
      ] + table.whichPod + [table.image],
      order=[table.descending('State'), table.descending('Of'), table.descending('For')],
    ),

  downTile: panel.tile(
    'Workloads down',
    'Workloads that are meant to serve and have no Ready pod, because something failed or took it away.',
    q.orZero(q.count([], q.group(q.workload, q.series('workload_down_seconds')))),
    self.problemsTable(),
  ) + panel.alarm('red'),

  failingTile: panel.tile(
    'In trouble',
    'Workloads that are down, failing or stuck. Those that are only slow to start are left out.',
    q.orZero(q.count([], q.group(q.workload, q.series('workload_problem_seconds', ['state!="slow"'])))),
    self.problemsTable(),
  ) + panel.alarm('red'),

  sharedCausesTable: table.new(
    'Shared causes',
    'What several workloads fail for, such as a node or a registry.' + ofAllWorkloads,
    'No shared cause seen',
    [
      table.count('Workloads', 110, q.max([q.cluster, 'shared_cause', 'subject'], q.clusterSeries('shared_cause_workloads'))),
      sharedCauseColumn,
      table.label('subject', 'Subject', 200),
      table.cluster,
    ],
  ),

  lostNodesTable(matchers=[]): table.new(
    'Lost nodes',
    'Nodes that have stopped working, and still have pods.' + ofAllWorkloads,
    'No lost node seen',
    [table.seconds('For', 90, q.max([q.cluster, 'node'], q.clusterSeries('node_lost_seconds', matchers))), table.cluster, table.node],
  ),
}
