// All that happened to the chosen workloads.
function(config)
  local dashboard = (import 'lib/dashboard.libsonnet')(config);
  local diagnosis = (import 'panels/diagnosis.libsonnet')(config);
  local exits = (import 'panels/exits.libsonnet')(config);
  local exporter = (import 'panels/exporter.libsonnet')(config);
  local pods = (import 'panels/pods.libsonnet')(config);
  local pulls = (import 'panels/pulls.libsonnet')(config);
  local readiness = (import 'panels/readiness.libsonnet')(config);
  local startup = (import 'panels/startup.libsonnet')(config);
  local termination = (import 'panels/termination.libsonnet')(config);

  dashboard.new('workload', 'Workload', "One workload's failures, readiness, start-ups, pulls and terminations.", [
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
    dashboard.line(5, [diagnosis.problemsTable()]),
    dashboard.line(5, [exits.failuresTable()]),
    dashboard.line(7, [readiness.unreadyByReason, exits.byCause, pods.churn]),
    dashboard.line(4, [pods.failedJobsTable, pods.blockedTable]),
    dashboard.line(4, [termination.overdueTable]),

    dashboard.heading('Containers'),
    dashboard.tiles([
      exits.startsTile(exits.exitsTable),
      exits.exitsTile(exits.exitsTable),
      exits.unexpectedTile(exits.exitsTable),
      exits.restartsTile(exits.restartsByContainer),
      pulls.failuresTile(pulls.failuresByReason),
    ]),
    dashboard.line(7, [exits.exitsTable]),
    dashboard.line(7, [exits.restartsByContainer, exits.processKills]),
    dashboard.line(7, [exits.runTime, exits.hookFailures]),

    dashboard.heading('Readiness'),
    dashboard.line(7, [readiness.lossesByReason, readiness.recoveryTime, readiness.waitingByReason]),

    dashboard.heading('Pods and Jobs'),
    dashboard.line(7, [pods.outcomes, pods.jobOutcomes, pods.disruptions]),

    dashboard.heading('Start-up'),
    dashboard.line(7, [startup.time, startup.byPhase, startup.oldestByPhase]),
    dashboard.line(7, [pulls.time, pulls.failuresByReason]),

    dashboard.heading('Termination'),
    dashboard.line(7, [termination.shutdownTime, termination.timeToGo, termination.byBlocker]),
  ], marks=[dashboard.rollouts])
