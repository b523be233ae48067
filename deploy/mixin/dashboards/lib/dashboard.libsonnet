// A whole dashboard: its variables, its alerts as annotations, and the place of each panel.
local panel = import 'panel.libsonnet';

local gridWidth = 24;

// A workload that has any series has one of these, or had one within the time range.
local signsOfLife = [
  'container_exits_total',
  'container_last_failure_timestamp_seconds',
  'container_process_oom_kills_total',
  'container_starts_total',
  'job_outcomes_total',
  'pod_creations_total',
  'pod_deletions_total',
  'pod_readiness_losses_total',
  'workload_problem_seconds',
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

  // Offers the values that a label had in any of these metrics. label_values() could read several
  // only by a regular expression on their name, which Google Managed Prometheus refuses.
  // Every variable takes All, because the links between dashboards carry their values along.
  variable(name, title, label, metrics, matchers=q.inCluster): {
    local values(metric) =
      'group by (' + label + ') (last_over_time(' + q.selector('kube_lifecycle_' + metric, matchers) + '[$__range]))',
    type: 'query',
    name: name,
    label: title,
    datasource: panel.datasource,
    query: 'query_result(' + std.join(' or ', std.map(values, metrics)) + ')',
    regex: '/' + label + '="([^"]+)"/',
    refresh: 2,  // when the time range changes
    sort: 1,  // by name
    multi: true,
    includeAll: true,
    allValue: '.*',
    current: { text: 'All', value: '$__all' },
  },

  local inNamespace = q.inCluster + ['namespace=~"$namespace"'],
  local sharedVariables = [
    { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
    dashboard.variable('cluster', 'Cluster', q.cluster, ['exporter_build_info'], q.configured),
    dashboard.variable('namespace', 'Namespace', 'namespace', signsOfLife),
    dashboard.variable('workload', 'Workload', 'workload', signsOfLife, inNamespace),
    dashboard.variable('workload_type', 'Kind', 'workload_type', signsOfLife, inNamespace + ['workload=~"$workload"']),
    dashboard.variable('team', 'Team', config.teamLabel, signsOfLife),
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

  // Each series is marked at the time that is its value.
  rollouts: {
    name: 'Rollouts',
    datasource: panel.datasource,
    enable: true,
    iconColor: 'blue',
    expr: '1000 * ' + q.max(q.workload + ['revision', 'image'], q.series('revision_start_timestamp_seconds')),
    useValueForTime: true,
    titleFormat: 'Rollout of {{workload}}',
    tagKeys: 'revision,image',
  },

  new(name, title, description, lines, variables=[], marks=[]): {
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
    annotations: { list: [firingAlerts] + marks },
    panels: linkTiles(self.uid, layOut(lines)),
  },
}
