// A dashboard as JSON text, with a line for each panel. std.manifestJsonEx takes minutes for these
// in the C++ Jsonnet, and gives 20,000 lines.
function(dashboard)
  local settings = { [key]: dashboard[key] for key in std.objectFields(dashboard) if key != 'panels' };
  local text = std.toString(settings);
  local withoutClosingBrace = std.substr(text, 0, std.length(text) - 1);
  std.join('\n', [
    withoutClosingBrace + ', "panels": [',
    std.join(',\n', std.map(std.toString, dashboard.panels)),
    ']}',
  ])
