// A whole dashboard: its variables, its alerts as annotations, and the place of each panel.
local panel = import 'panel.libsonnet';

local gridWidth = 24;

// A workload that has any series has one of these, or had one within the time range.
local signsOfLife = [
  'container_exits_total',
  'container_last_failure_timestamp_seconds',
  'container_starts_total',
  'job_last_failure_timestamp_seconds',
  'job_outcomes_total',
  'pod_creation_blocked_seconds',
  'pod_creations_total',
  'pod_deletions_total',
  'pod_readiness_losses_total',
  'pods_terminating',
  'pods_unready',
];

// Gives each panel of each line its place and its id, from the top left.
local layOut(lines) =
  local place(number, line) =
    local top = std.foldl(function(sum, above) sum + above.height, lines[:number], 0);
    local edge(index) = std.floor(gridWidth * index / std.length(line.panels));
    local box(index) = { x: edge(index), y: top, w: edge(index + 1) - edge(index), h: line.height };
    std.mapWithIndex(function(index, each) each { gridPos: box(index) }, line.panels);
  local placed = std.flattenArrays(std.mapWithIndex(place, lines));
  std.mapWithIndex(function(index, each) each { id: index + 1 }, placed);

local linkTiles(uid, panels) =
  local link(title) =
    local ids = [each.id for each in panels if each.title == title && each.type != 'stat'];
    assert std.length(ids) == 1 : '%s needs exactly one panel called "%s"' % [uid, title];
    { title: title, url: '/d/%s?viewPanel=%d&${__url_time_range}&${__all_variables}' % [uid, ids[0]] };
  [
    if each.type == 'stat' && each.leadsTo != null
    then each + panel.defaults({ links: [link(each.leadsTo.title)] })
    else each
    for each in panels
  ];

function(config) {
  local dashboard = self,
  local q = (import 'query.libsonnet')(config),

  // Panels that share the width equally.
  line(height, panels): { height: height, panels: panels },
  tiles(panels): dashboard.line(3, panels),
  heading(title): dashboard.line(1, [{ type: 'row', title: title, collapsed: false, panels: [] }]),

  // Every variable takes All, because the links between dashboards carry their values along.
  variable(name, title, label, selector): {
    type: 'query',
    name: name,
    label: title,
    datasource: panel.datasource,
    query: 'label_values(%s, %s)' % [selector, label],
    refresh: 2,  // when the time range changes
    sort: 1,  // by name
    multi: true,
    includeAll: true,
    allValue: '.*',
    current: { text: 'All', value: '$__all' },
  },

  anyOf(names, matchers):
    q.selector('', ['__name__=~"kube_lifecycle_(%s)"' % std.join('|', names)] + q.inCluster + matchers),

  local workloads(matchers) = dashboard.anyOf(signsOfLife, matchers),
  local sharedVariables = [
    { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
    dashboard.variable('cluster', 'Cluster', q.cluster, q.selector('kube_lifecycle_exporter_build_info', q.configured)),
    dashboard.variable('namespace', 'Namespace', 'namespace', workloads([])),
    dashboard.variable('workload', 'Workload', 'workload', workloads(['namespace=~"$namespace"'])),
    dashboard.variable(
      'workload_type', 'Kind', 'workload_type', workloads(['namespace=~"$namespace"', 'workload=~"$workload"'])
    ),
  ],
  local podDashboard = {
    type: 'constant',
    name: 'pod_dashboard',
    description: "The uid of the dashboard that a pod's name leads to.",
    query: 'kube-lifecycle-workload',
    hide: 2,
  },

  // The empty choice in each matcher keeps the alerts about a node or the exporter, which name no
  // workload and may explain what happens to any.
  local firingAlerts = {
    name: 'Alerts',
    datasource: panel.datasource,
    enable: true,
    iconColor: 'red',
    expr: q.selector('ALERTS', [
      'alertname=~"KubeLifecycle.+"',
      'alertstate="firing"',
      q.cluster + '=~"$cluster|"',
      'namespace=~"$namespace|"',
      'workload=~"$workload|"',
      'workload_type=~"$workload_type|"',
    ]),
    titleFormat: '{{alertname}}',
    tagKeys: std.join(',', ['severity', q.cluster, 'namespace', 'workload', 'node']),
  },

  new(name, title, description, lines, variables=[]): {
    uid: 'kube-lifecycle-' + name,
    title: 'Kube lifecycle / ' + title,
    description: description,
    tags: ['kube-lifecycle'],
    schemaVersion: 39,
    editable: true,
    graphTooltip: 1,  // one crosshair for all graphs
    refresh: '1m',
    time: { from: 'now-3h', to: 'now' },
    links: [{
      type: 'dashboards',
      title: 'Kube lifecycle',
      tags: ['kube-lifecycle'],
      asDropdown: true,
      includeVars: true,
      keepTime: true,
    }],
    templating: { list: sharedVariables + variables + [podDashboard] },
    annotations: { list: [firingAlerts] },
    panels: linkTiles(self.uid, layOut(lines)),
  },
}
