// Grafana's tiles, graphs and heatmaps. Tables are in table.libsonnet.
local datasource = { type: 'prometheus', uid: '${datasource}' };

// Gives each bar of a graph some width, and each row of a heatmap some cells.
local steps = 60;

{
  datasource: datasource,
  // Every digit of a count. Grafana's default would show 1,499 as "1 K".
  countUnit: 'locale',

  refId(index): std.char(std.codepoint('A') + index),

  // `empty` is what the panel says when its queries find nothing.
  base(type, title, description, empty, targets): {
    type: type,
    title: title,
    description: description,
    datasource: datasource,
    targets: std.mapWithIndex(
      function(index, target) target { refId: $.refId(index), datasource: datasource },
      targets,
    ),
    fieldConfig: { defaults: { noValue: empty }, overrides: [] },
  },
  instant(expr): { expr: expr, instant: true, range: false },
  range(expr, legend): { expr: expr, legendFormat: legend, range: true },

  defaults(settings): { fieldConfig+: { defaults+: settings } },
  overrides(list): { fieldConfig+: { overrides+: list } },
  override(name, properties): {
    matcher: { id: 'byName', options: name },
    properties: [{ id: id, value: properties[id] } for id in std.objectFields(properties)],
  },
  // The lowest step is also the colour of a missing value, so it is neutral.
  thresholds(steps): { mode: 'absolute', steps: [{ value: null, color: 'text' }] + steps },

  // Tiles

  // `leadsTo` is the panel that a click opens, on the same dashboard.
  tile(title, description, expr, leadsTo=null):
    $.base('stat', title, description, 'Unknown', [$.instant(expr)])
    + $.defaults({ unit: $.countUnit, decimals: 0 })
    + {
      leadsTo:: leadsTo,
      options: {
        colorMode: 'none',
        graphMode: 'none',
        reduceOptions: { calcs: ['lastNotNull'], values: false },
      },
    },

  // Add to a tile whose number should be 0.
  alarm(colour):
    $.defaults({
      color: { mode: 'thresholds' },
      thresholds: $.thresholds([{ value: 0, color: 'green' }, { value: 1, color: colour }]),
    })
    + { options+: { colorMode: 'value' } },

  // Add to a tile that shows a mean or a share, which only exists once something has happened.
  measure(unit): $.defaults({ unit: unit, decimals: 1, noValue: 'None seen' }),

  // Graphs

  lines(title, description, empty, unit, targets):
    $.base('timeseries', title, description, empty, targets)
    + $.defaults({
      unit: unit,
      min: 0,
      color: { mode: 'palette-classic' },
      // A lone sample between gaps has no line to be seen by.
      custom: { drawStyle: 'line', fillOpacity: 0, showPoints: 'auto' },
    })
    + {
      options: {
        legend: { showLegend: true, displayMode: 'list', placement: 'bottom', calcs: [] },
        tooltip: { mode: 'multi', sort: 'desc' },
      },
    },

  local stacked = $.defaults({ custom+: { showPoints: 'never', stacking: { mode: 'normal', group: 'A' } } }),

  // How many there are at each moment.
  levels(title, description, empty, targets):
    $.lines(title, description, empty, $.countUnit, targets)
    + stacked
    + $.defaults({ decimals: 0, custom+: { lineInterpolation: 'stepAfter', fillOpacity: 40 } }),

  // How many happened in each step. A bar ends at its time, as the step does.
  bars(title, description, empty, targets):
    $.lines(title, description, empty, $.countUnit, targets)
    + stacked
    + $.defaults({ decimals: 0, custom+: { drawStyle: 'bars', barAlignment: -1, lineWidth: 0, fillOpacity: 90 } })
    + { maxDataPoints: steps },

  // Add to a graph whose series are named by the words of one set in words.libsonnet.
  coloured(colours): $.overrides([
    $.override(word, { color: { mode: 'fixed', fixedColor: colours[word] } })
    for word in std.objectFields(colours)
  ]),

  renamed(names): $.overrides([
    $.override(name, { displayName: names[name] })
    for name in std.objectFields(names)
  ]),

  heatmap(title, description, expr):
    local target = $.range(expr, '{{le}}') { format: 'heatmap' };
    $.base('heatmap', title, description + ' Colour is the number in each step.', 'None seen', [target])
    + {
      maxDataPoints: steps,
      options: {
        calculate: false,
        cellGap: 1,
        cellValues: { unit: $.countUnit },
        color: { mode: 'scheme', scheme: 'Oranges', steps: 64 },
        filterValues: { le: 0.5 },  // leaves empty cells blank
        rowsFrame: { layout: 'le' },
        yAxis: { unit: 's' },
        legend: { show: true },
        tooltip: { mode: 'single' },
      },
    },
}
