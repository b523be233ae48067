// What is wrong now, then when it began, then the counts behind it.
function(config)
  local dashboard = (import 'lib/dashboard.libsonnet')(config);
  local diagnosis = (import 'panels/diagnosis.libsonnet')(config);
  local exits = (import 'panels/exits.libsonnet')(config);
  local exporter = (import 'panels/exporter.libsonnet')(config);
  local nodes = (import 'panels/nodes.libsonnet')(config);
  local pods = (import 'panels/pods.libsonnet')(config);
  local pulls = (import 'panels/pulls.libsonnet')(config);
  local readiness = (import 'panels/readiness.libsonnet')(config);
  local termination = (import 'panels/termination.libsonnet')(config);

  dashboard.new('overview', 'Overview', 'What is wrong now, in which pod, and since when.', [
    dashboard.tiles([
      diagnosis.downTile,
      diagnosis.failingTile,
      exits.crashLoopsTile,
      exits.oomTile,
      pods.failedJobsTile,
      pods.blockedTile,
      termination.overdueTile,
      exporter.watchesDownTile,
    ]),
    dashboard.line(6, [diagnosis.sharedCausesTable, diagnosis.lostNodesTable()]),
    dashboard.line(10, [diagnosis.problemsTable()]),
    dashboard.line(8, [exits.failuresTable()]),
    dashboard.line(6, [pods.failedJobsTable, pods.blockedTable]),
    dashboard.line(5, [termination.overdueTable]),

    dashboard.heading('When did it begin?'),
    dashboard.line(9, [readiness.failingByWorkload, exits.unexpectedByWorkload]),

    dashboard.heading('Is it one node?'),
    dashboard.line(6, [nodes.unreadyTable(), nodes.failuresTable]),

    dashboard.heading('Counts over the time range'),
    dashboard.tiles([
      exits.exitsTile(exits.byCause),
      exits.unexpectedTile(exits.unexpectedTable),
      exits.restartsTile(exits.restartsTable),
      readiness.lossesTile,
      pods.unsuccessfulTile,
      pulls.failuresTile(pulls.failuresTable),
    ]),
    dashboard.line(8, [exits.unexpectedTable]),
    dashboard.line(8, [exits.byCause, exits.unexpectedByCode]),
    dashboard.line(7, [exits.restartsTable, pods.unsuccessfulTable]),
    dashboard.line(5, [pulls.failuresTable]),

    dashboard.heading('Readiness'),
    dashboard.line(7, [readiness.lossesTable, readiness.lossesByReason]),
    dashboard.line(7, [readiness.unreadyByReason, readiness.waitingByReason]),

    dashboard.heading('Pods and Jobs'),
    dashboard.line(7, [pods.churn, pods.disruptions]),
    dashboard.line(7, [pods.outcomes, pods.jobOutcomes]),
  ])
