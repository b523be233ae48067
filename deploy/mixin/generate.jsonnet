// The files that the repository keeps from the mixin, by path. From the repository's root:
//
//   jsonnet --string --multi . deploy/mixin/generate.jsonnet
local mixin = import 'mixin.libsonnet';

// Grafana's sidecar shares one folder among all mixins, so the mixin's names carry a prefix.
local withoutPrefix(name) = std.strReplace(name, 'kube-lifecycle-', '');

local dashboards = {
  ['dashboards/' + withoutPrefix(name)]: std.manifestJsonEx(mixin.grafanaDashboards[name], '  ')
  for name in std.objectFields(mixin.grafanaDashboards)
};

dashboards
