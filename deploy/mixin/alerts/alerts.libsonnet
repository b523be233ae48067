// Turns the alerts' definitions and `_config` into Prometheus rule groups.
//
// A definition has these fields:
//   value        the PromQL that is compared with the threshold
//   comparison   '>' or '>='
//   meaning      what the value is, for the manual
//   summary      one fixed sentence
//   description  a template, whose line breaks become spaces
//   dashboard    the path of the dashboard that shows the problem
local groups = [
  import 'containers.libsonnet',
  import 'readiness.libsonnet',
  import 'pods.libsonnet',
  import 'jobs.libsonnet',
  import 'images.libsonnet',
  import 'exporter.libsonnet',
];

local defaults = { enabled: true, severity: 'warning', 'for': null, keepFiringFor: null };
local settingNames = std.objectFields(defaults) + ['threshold', 'window'];

local oneLine(text) = std.strReplace(std.rstripChars(text, '\n'), '\n', ' ');

{
  local config = $._config,
  local defined = [group(config) for group in groups],

  local rule(alert) =
    local settings = defaults + config.alerts[alert.name];
    local name = 'KubeLifecycle' + alert.name;
    local unknown = std.setDiff(std.objectFields(settings), std.set(settingNames));
    assert unknown == [] : '_config.alerts: %s has no setting %s' % [alert.name, std.join(', ', unknown)];
    {
      alert: name,
      // The threshold comes last, where the Helm chart can replace it.
      expr: std.join(' ', [alert.value, alert.comparison, std.toString(settings.threshold)]),
      [if settings['for'] != null then 'for']: settings['for'],
      [if config.keepFiringFor && settings.keepFiringFor != null then 'keep_firing_for']: settings.keepFiringFor,
      labels: { severity: settings.severity },
      annotations: {
        summary: alert.summary,
        description: oneLine(alert.description),
        runbook_url: config.runbookUrl + '#' + std.asciiLower(name),
        [if config.grafanaUrl != '' then 'dashboard_url']: std.rstripChars(config.grafanaUrl, '/') + alert.dashboard,
      },
    },

  local isEnabled(alert) = (defaults + config.alerts[alert.name]).enabled,
  local definitions = std.flattenArrays([group.alerts for group in defined]),
  local names = std.set([alert.name for alert in definitions]),
  local unknown = std.setDiff(std.objectFields(config.alerts), names),

  kubeLifecycleAlertDefinitions:: definitions,

  prometheusAlerts+:: {
    assert unknown == [] : '_config.alerts: no alert is named %s. The alerts are %s' % [
      std.join(', ', unknown),
      std.join(', ', names),
    ],
    assert std.isArray(config.keepLabels) : "_config.keepLabels must be a list, such as ['label_team']",
    groups+: [
      { name: 'kube-lifecycle-' + group.name, rules: std.map(rule, std.filter(isEnabled, group.alerts)) }
      for group in defined
      if std.filter(isEnabled, group.alerts) != []
    ],
  },
}
