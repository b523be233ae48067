// Whether the trouble is on one node, and which pods it touches there.
function(config)
  local dashboard = (import 'lib/dashboard.libsonnet')(config);
  local exits = (import 'panels/exits.libsonnet')(config);
  local nodes = (import 'panels/nodes.libsonnet')(config);
  local readiness = (import 'panels/readiness.libsonnet')(config);

  local chosen = ['node=~"$node"'];
  local withNodes = ['node_failures_total', 'pod_unready_oldest_seconds', 'container_last_failure_timestamp_seconds'];

  dashboard.new(
    'nodes',
    'Nodes',
    'Whether the trouble is on one node.',
    [
      dashboard.line(6, [nodes.unreadyTable(chosen), nodes.byNode(chosen)]),
      dashboard.line(6, [nodes.failuresByKindTable(chosen)]),
      dashboard.line(6, [nodes.byKind(chosen)]),

      dashboard.heading('Pods on the chosen nodes'),
      dashboard.line(8, [readiness.unreadyTable(chosen + ['node!=""'])]),
      dashboard.line(8, [exits.failuresTable(chosen)]),
    ],
    variables=[dashboard.variable('node', 'Node', 'node', dashboard.anyOf(withNodes, []))],
  )
