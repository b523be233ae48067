// Images that do not arrive.
local duration = import 'duration.libsonnet';

function(config)
  local q = (import 'promql.libsonnet')(config);
  local text = (import 'text.libsonnet')(config);
  local waiting(reasons) = q.metric('containers_waiting', 'reason=~"%s", container_type!="ephemeral"' % reasons);

  // `auth` is left out, because registries also give it for a misspelt repository.
  local registryFailures =
    q.metric('image_pull_failures_total', 'reason=~"rate_limited|tls|dns|timeout|network|other"');

  // This reads Pod status, because the kubelet drops most Events of a pod that keeps failing.
  // The sum hides the swings between ErrImagePull and ImagePullBackOff.
  local pullFailing =
    local patience = config.alerts.ImagePullFailing.window;
    local anyError = waiting(
      'ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull|ImageInspectError|RegistryUnavailable|SignatureValidationFailed'
    );
    local retryingWillNotHelp = [
      waiting('InvalidImageName|ErrImageNeverPull'),
      q.metric('pod_unready_oldest_seconds', 'reason="image", detail=~"auth|not_found|platform|invalid_name"'),
    ];
    // The first finds a pod that was failing before it was scraped, and the second one that is
    // replaced by another that fails.
    local hasRetriedLongEnough = [
      '%s > %d' % [q.unreadyFor('image'), duration.seconds(patience)],
      '%s offset %s' % [anyError, patience],
    ];
    local stuck = q.total(q.container, q.lines([
      anyError,
      q.on('and', q.wholeWorkload),
      q.parens([std.join('\nor\n', retryingWillNotHelp + hasRetriedLongEnough)]),
    ]));

    // A 1 for each workload. Where a registry is at fault it has the label `registry`, by which
    // the registry's alert mutes this one.
    local mostFailures = q.aggregate('topk', q.wholeWorkload, '1, ' + q.over('last_over_time', registryFailures, '1h'));
    local registryAtFault = q.parens([
      q.group(q.wholeWorkload + ['registry'], mostFailures),
      q.on('or', q.wholeWorkload),
      q.group(q.wholeWorkload, q.metric('containers_waiting')),
    ]);
    {
      name: 'ImagePullFailing',
      value: q.lines([stuck, q.on('*', q.wholeWorkload) + ' group_left (registry)', registryAtFault]),
      comparison: '>',
      meaning: 'containers waiting on an image error; where a retry could help, only after %s of it'
               % duration.words(patience),
      summary: 'A container cannot get its image.',
      description: 'Container %s cannot get its image.' % text.container + text.ofWorkload(
        text.oldestUnready('image'),
        ' Pod %s has waited {{ .Value | humanizeDuration }} for {{ .Labels.image }}' % text.pod
        + '{{ with .Labels.detail }}, which fails for the reason {{ . }}{{ end }}.',
      ),
      dashboard: text.workloadDashboard,
    };

  // increase() extrapolates, so "more than one pull" is written as 1.5.
  local pullSlow =
    local window = config.alerts.ImagePullSlow.window;
    local labels = q.workload + ['registry'];
    local pulls(part) = q.sum(labels, q.increase(q.metric('image_pull_duration_seconds_' + part), window));
    {
      name: 'ImagePullSlow',
      value: q.max(labels, q.lines([pulls('sum'), '/', q.parens([pulls('count') + ' > 1.5'])])),
      comparison: '>',
      meaning: 'mean seconds of two or more pulls in the last ' + duration.words(window),
      summary: "A workload's images take long to pull.",
      description: 'Pulls from {{ $labels.registry }} for %s took {{ $value | humanizeDuration }} on average in the last %s.'
                   % [text.workload, duration.words(window)],
      dashboard: text.workloadDashboard,
    };

  local registryFailing =
    local window = config.alerts.RegistryFailing.window;
    {
      name: 'RegistryFailing',
      value: q.aggregate('count', q.cluster + ['registry'], q.lines([
        q.max(q.wholeWorkload + ['registry'], q.increase(registryFailures, window)) + ' > 0',
        q.on('and', q.wholeWorkload),
        waiting('ErrImagePull|ImagePullBackOff|RegistryUnavailable') + ' > 0',
      ])),
      comparison: '>=',
      meaning: "workloads still waiting after a failure on the registry's side",
      summary: 'Several workloads cannot pull from one registry.',
      description: '{{ $value }} workloads are waiting for images after failing to pull from {{ $labels.registry }}.',
      dashboard: text.dashboard('overview'),
    };

  { name: 'images', alerts: [pullFailing, pullSlow, registryFailing] }
