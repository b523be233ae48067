// The alerts and dashboards, as a monitoring mixin. config.libsonnet lists what can be set.
(import 'config.libsonnet') +
(import 'alerts/alerts.libsonnet') +
(import 'dashboards/dashboards.libsonnet')
