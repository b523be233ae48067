// Images that do not arrive.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);

  // `registry` is there only where the registry is the shared cause.
  local pullFailing =
    local settings = config.alerts.ImagePullFailing;
    local wait = duration.seconds(settings['for']);
    text.aboutWorkload {
      name: 'ImagePullFailing',
      heldBy: q.container + ['registry', 'shared_cause'],
      measuresFor: true,
      value: q.lines([
        q.max(self.heldBy, q.lines([
          '%s >= %d' % [q.detail('reason="image", detail=~"auth|not_found|platform|invalid_name|never_pull"'), wait],
          'or %s >= %d' % [q.detail('reason="image", shared_cause="registry"'), wait],
          'or %s >= %d + %d' % [q.detail('reason="image"'), wait, duration.seconds(settings.window)],
        ])),
        q.on('and', q.wholeWorkload) + ' ' + q.sum(q.wholeWorkload, q.metric('pods_unready', 'reason="image"')),
      ]),
      comparison: '>',
      meaning: 'pods whose container waits on an image error; where a retry could help and the registry is not failing, `For` is longer by '
               + duration.words(settings.window),
      summary: 'A container cannot get its image.',
      sentence: 'Container %s has waited %s for its image.' % [text.container, text.howLong],
      details: text.reasons('reason="image"'),
    };

  // increase() extrapolates, so "more than one pull" is written as 1.5.
  local pullSlow =
    local window = config.alerts.ImagePullSlow.window;
    local labels = q.workload + ['registry'];
    local pulls(part) = q.sum(labels, q.increase(q.metric('image_pull_duration_seconds_' + part), window));
    text.aboutWorkload {
      name: 'ImagePullSlow',
      value: q.max(labels, q.lines([pulls('sum'), '/ ' + q.parens([pulls('count') + ' > 1.5'])])),
      comparison: '>',
      meaning: 'mean seconds of two or more pulls in the last ' + duration.words(window),
      summary: "A workload's images take long to pull.",
      description: 'Pulls from {{ $labels.registry }} for %s took {{ $value | humanizeDuration }} on average in the last %s.'
                   % [text.workload, duration.words(window)],
    };

  { name: 'images', alerts: [pullFailing, pullSlow] }
