// Tables, and the columns that they share. Widths are in pixels, and fit a window of 1,440.
local panel = import 'panel.libsonnet';
local words = import 'words.libsonnet';

local mapping(texts) = [{ type: 'value', options: texts }];

function(config) {
  local table = self,

  // Links

  local cell(label) = '${__data.fields.' + label + '}',
  local link(uid, variables) = std.join('&', [
    '/d/' + uid + '?${__url_time_range}',
    '${datasource:queryparam}',
    'var-cluster=' + cell(config.clusterLabel),
  ] + ['var-' + name + '=' + cell(name) for name in variables]),
  local workload = ['namespace', 'workload_type', 'workload'],
  local podUrl = if config.podUrl != '' then config.podUrl else link('${pod_dashboard}', workload + ['pod']),

  // Columns

  // A column that shows a label. It takes a share of any room that is left over.
  label(name, title, width): { label: name, title: title, settings: { 'custom.minWidth': width } },
  // A column that shows a query's value.
  value(title, width, unit, expr): {
    expr: expr,
    title: title,
    settings: { 'custom.width': width, 'custom.filterable': false, unit: unit },
  },
  count(title, width, expr): table.value(title, width, panel.countUnit, expr) { settings+: { decimals: 0 } },
  seconds(title, width, expr): table.value(title, width, 's', expr) { settings+: { decimals: 1 } },

  // A column that shows the words of one set in words.libsonnet.
  word(name, title, width, colours): table.label(name, title, width) {
    settings: {
      'custom.width': width,
      'custom.cellOptions': { type: 'color-text' },
      color: { mode: 'fixed', fixedColor: 'text' },
      mappings: mapping({ [word]: { color: colours[word] } for word in std.objectFields(colours) }),
    },
  },

  local linked(title, url) = { settings+: { links: [{ title: title, url: url }] } },
  local narrow(width) = { settings+: { 'custom.width': width } },

  cluster: table.label(config.clusterLabel, 'Cluster', 90),
  namespace: table.label('namespace', 'Namespace', 125),
  workloadType: table.label('workload_type', 'Kind', 100) + narrow(100),
  workload: table.label('workload', 'Workload', 105)
            + linked('Open the workload', link('kube-lifecycle-workload', workload)),
  container: table.label('container', 'Container', 100),
  pod: table.label('pod', 'Pod', 275) + linked('Open the pod', podUrl),
  node: table.label('node', 'Node', 100) + linked('Open the node', link('kube-lifecycle-nodes', ['node'])),
  // A long path would push the tag out of sight. Inspecting the cell shows it whole.
  image: table.label('image', 'Image', 130) {
    settings+: {
      'custom.inspect': true,
      mappings: [{ type: 'regex', options: { pattern: '.*/(.+)', result: { text: '$1' } } }],
    },
  },
  detail: table.label('detail', 'Detail', 85) + narrow(85),
  registry: table.label('registry', 'Registry', 120),
  cause: table.word('cause', 'Cause', 105, words.causes),
  exitCode: table.label('exit_code', 'Exit code', 110) + narrow(110) + {
    settings+: {
      mappings: mapping(std.mapWithKey(function(code, name) { text: name }, words.exitCodes)),
    },
  },

  whichWorkload: [table.cluster, table.namespace, table.workloadType, table.workload],
  // A pod's name already tells two kinds of workload apart, so the kind is there only for the links.
  local hiddenType = table.workloadType { settings: { 'custom.hidden': true } },
  whichPod: [table.cluster, table.namespace, hiddenType, table.workload, table.pod, table.node],

  // Tables

  descending(title): { displayName: title, desc: true },
  ascending(title): { displayName: title, desc: false },

  // The rows of several queries are merged by the labels that they share. Unless `order` says
  // otherwise, the first column ranks the rows.
  new(title, description, empty, columns, order=[table.descending(columns[0].title)]):
    local queried = [column for column in columns if 'expr' in column];
    // Grafana calls the column of a lone query "Value", and those of several "Value #A" and so on.
    local field(column) =
      if 'label' in column then column.label
      else if std.length(queried) == 1 then 'Value'
      else 'Value #' + panel.refId(std.find(column.title, [each.title for each in queried])[0]);
    local targets = [panel.instant(column.expr) { format: 'table' } for column in queried];
    panel.base('table', title, description, empty, targets)
    + panel.defaults({ custom: { filterable: true } })
    // Otherwise each empty cell would repeat the text of the empty table.
    + panel.overrides([panel.override(column.title, column.settings { noValue: '' }) for column in columns])
    + {
      options: { showHeader: true, cellHeight: 'sm', sortBy: order },
      transformations: [
        { id: 'merge', options: {} },
        {
          id: 'organize',
          options: {
            excludeByName: { Time: true },
            indexByName: { [field(columns[index])]: index for index in std.range(0, std.length(columns) - 1) },
            renameByName: { [field(column)]: column.title for column in columns },
          },
        },
      ],
    },
}
