// Whether the other dashboards can be trusted.
function(config)
  local dashboard = (import 'lib/dashboard.libsonnet')(config);
  local exporter = (import 'panels/exporter.libsonnet')(config);

  dashboard.new('exporter', 'Exporter health', 'Whether each replica sees the cluster, what it drops, and what it costs.', [
    dashboard.tiles([exporter.watchesDownTile, exporter.replicasTile, exporter.podsTile, exporter.seriesTile]),

    dashboard.heading('Watches'),
    dashboard.line(7, [exporter.blindWatches, exporter.watchErrors, exporter.relists]),

    dashboard.heading('Lost detail'),
    dashboard.line(7, [exporter.dropped, exporter.folding]),

    dashboard.heading('Stored state'),
    dashboard.line(6, [exporter.storage, exporter.storageErrors, exporter.storageSize]),
    dashboard.line(4, [exporter.setAside]),

    dashboard.heading('Size'),
    dashboard.line(8, [exporter.size, exporter.largest]),

    dashboard.heading('Process'),
    dashboard.line(8, [exporter.cpu, exporter.memory, exporter.descriptors]),
    dashboard.line(6, [exporter.versions]),
  ])
