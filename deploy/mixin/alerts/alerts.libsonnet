// Turns the alerts' definitions and `_config` into Prometheus rule groups.
//
// A definition has these fields:
//   value        the PromQL that is compared with the threshold
//   comparison   '>' or '>='
//   meaning      what the value is, for the manual
//   summary      one fixed sentence
//   description  a template, whose line breaks become spaces
//   dashboard    the path of the dashboard that shows the problem
// and it may have these:
//   condition    more PromQL, which follows the comparison
//   measuresFor  true if the PromQL compares `for` with an age. Prometheus's own `for` starts again
//                when a label changes or a scrape fails
//   heldBy       the labels of an alert about the present, which only an exporter that sees can end
//   subject      what such an alert is about, as a template
//   sharedCause  the label shared_cause, for an alert about that cause
//   command      the exporter's command that says more
local groups = [
  import 'outages.libsonnet',
  import 'causes.libsonnet',
  import 'containers.libsonnet',
  import 'readiness.libsonnet',
  import 'pods.libsonnet',
  import 'disruptions.libsonnet',
  import 'jobs.libsonnet',
  import 'images.libsonnet',
  import 'exporter.libsonnet',
];

local defaults = { enabled: true, severity: 'warning', 'for': null, keepFiringFor: null };
local settingNames = std.objectFields(defaults) + ['threshold', 'window'];

local oneLine(text) = std.strReplace(std.rstripChars(text, '\n'), '\n', ' ');

{
  local config = $._config,
  local q = (import 'promql.libsonnet')(config),
  local defined = [group(config) for group in groups],

  // The one thing that the exporter cannot judge is its own absence. While none sees what an alert is
  // about, an alert that fires feeds itself, with the value -1, for as long as the exporter is missed.
  local hold(name, labels) =
    local podWatch(matchers='') = q.metric('exporter_watch_up', 'resource="pods"' + matchers);
    local watchedLately = q.over('last_over_time', podWatch(), config.alerts.ExporterVanished.window);
    local firing = 'or -' + q.max(labels, 'ALERTS{alertname="%s", alertstate="firing"}' % name);
    local namespace = config.namespaceLabel;
    // Releases may split a cluster by namespace.
    if std.member(labels, namespace) then [
      firing,
      '  %s (%s %s %s == 1)' % [q.on('and', q.cluster), watchedLately, q.on('unless', q.cluster + ['watched_namespace']), podWatch()],
      '  %s %s == 1' % [q.on('unless', q.cluster), podWatch(', watched_namespace=""')],
      '  %s label_replace(%s == 1, "%s", "$1", "watched_namespace", "(.*)")' % [q.on('unless', q.cluster + [namespace]), podWatch(), namespace],
    ] else [
      firing,
      '  %s %s' % [q.on('and', q.cluster), watchedLately],
      '  %s %s == 1' % [q.on('unless', q.cluster), podWatch()],
    ],
  local whileHeld(alert) =
    '{{ if lt $value 0.0 }}No exporter sees the cluster, so %s is taken to be as it was.{{ else }}%s{{ end }}'
    % [alert.subject, alert.description],

  local rule(alert) =
    local settings = defaults + config.alerts[alert.name];
    local name = 'KubeLifecycle' + alert.name;
    local unknown = std.setDiff(std.objectFields(settings), std.set(settingNames));
    local isHeld = 'heldBy' in alert;
    assert unknown == [] : '_config.alerts: %s has no setting %s' % [alert.name, std.join(', ', unknown)];
    {
      alert: name,
      expr: q.lines(
        [std.join(' ', [alert.value, alert.comparison, std.toString(settings.threshold)])]
        + (if 'condition' in alert then [alert.condition] else [])
        + (if isHeld then hold(name, alert.heldBy) else [])
      ),
      [if settings['for'] != null && !alert.measuresFor then 'for']: settings['for'],
      [if config.keepFiringFor && settings.keepFiringFor != null then 'keep_firing_for']: settings.keepFiringFor,
      labels: { severity: settings.severity, [if 'sharedCause' in alert then 'shared_cause']: alert.sharedCause },
      annotations: {
        summary: alert.summary,
        description: oneLine(if isHeld then whileHeld(alert) else alert.description)
                     + (if 'command' in alert then ' Run: kube-lifecycle-exporter ' + alert.command else ''),
        [if config.runbookUrl != '' then 'runbook_url']: config.runbookUrl + '#' + std.asciiLower(name),
        [if config.grafanaUrl != '' then 'dashboard_url']: std.rstripChars(config.grafanaUrl, '/') + alert.dashboard,
      },
    },

  local isEnabled(alert) = (defaults + config.alerts[alert.name]).enabled,
  local alertsOf(group) = [{ measuresFor: false } + alert for alert in group.alerts],
  local definitions = std.flatMap(alertsOf, defined),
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
      { name: 'kube-lifecycle-' + group.name, rules: std.map(rule, std.filter(isEnabled, alertsOf(group))) }
      for group in defined
      if std.filter(isEnabled, group.alerts) != []
    ],
  },
}
