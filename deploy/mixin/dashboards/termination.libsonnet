// Who is slow to stop, and what holds a deletion.
function(config)
  local dashboard = (import 'lib/dashboard.libsonnet')(config);
  local exits = (import 'panels/exits.libsonnet')(config);
  local exporter = (import 'panels/exporter.libsonnet')(config);
  local pods = (import 'panels/pods.libsonnet')(config);
  local termination = (import 'panels/termination.libsonnet')(config);

  dashboard.new('termination', 'Termination', 'How long pods take to stop and go, and what holds them.', [
    dashboard.tiles([
      termination.overdueTile,
      termination.killedTile,
      termination.terminatingTile,
      termination.deletedTile,
      termination.meanTile,
      exporter.watchesDownTile,
    ]),
    dashboard.line(5, [termination.overdueTable]),
    dashboard.line(7, [termination.killedTable, termination.slowestTable]),
    dashboard.line(7, [termination.byBlocker, termination.exitCodes]),
    dashboard.line(7, [pods.disruptions, exits.hookFailures]),

    dashboard.heading('Durations'),
    dashboard.line(8, [termination.shutdownTime, termination.shutdownPercentiles]),
    dashboard.line(8, [termination.timeToGo, termination.timeToGoPercentiles]),
  ])
