// Where start-up time goes, and how the registries behave.
function(config)
  local dashboard = (import 'lib/dashboard.libsonnet')(config);
  local exporter = (import 'panels/exporter.libsonnet')(config);
  local pulls = (import 'panels/pulls.libsonnet')(config);
  local startup = (import 'panels/startup.libsonnet')(config);

  dashboard.new('startup', 'Start-up and image pulls', 'How long pods take to become Ready, and how registries behave.', [
    dashboard.tiles([
      pulls.failuresTile(pulls.failuresTable),
      startup.meanTile,
      startup.percentileTile,
      startup.startedTile,
      pulls.pulledTile,
      pulls.cachedTile,
      exporter.watchesDownTile,
    ]),
    dashboard.line(8, [startup.stillStartingTable, startup.slowestTable]),
    dashboard.line(5, [pulls.failuresTable]),

    dashboard.heading('Start-up'),
    dashboard.line(8, [startup.time, startup.percentiles, startup.byPhase]),

    dashboard.heading('Image pulls'),
    dashboard.line(8, [pulls.failuresByReason, pulls.byRegistry, pulls.timeByRegistry]),
    dashboard.line(8, [pulls.slowestTable, pulls.time]),
    dashboard.line(7, [pulls.queueTime]),
  ])
