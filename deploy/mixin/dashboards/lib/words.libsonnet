// How label values look. A word has one colour, in every graph and table.

// Green is for success alone. Names follow Grafana's theme; the others suit both themes.
local pink = '#d6609a';
local salmon = '#e8967a';
local brown = '#b5835a';
local olive = '#a8a23c';
local teal = '#2fb5b5';
local slate = '#6d8fa3';
local lilac = '#8f8fe8';
local grey = '#8e8e8e';

// A process that a signal ends exits with 128 plus the signal's number. These are Linux's numbers.
local signals = {
  SIGHUP: 1,
  SIGINT: 2,
  SIGQUIT: 3,
  SIGILL: 4,
  SIGTRAP: 5,
  SIGABRT: 6,
  SIGBUS: 7,
  SIGFPE: 8,
  SIGKILL: 9,
  SIGUSR1: 10,
  SIGSEGV: 11,
  SIGUSR2: 12,
  SIGPIPE: 13,
  SIGALRM: 14,
  SIGTERM: 15,
  SIGXCPU: 24,
  SIGXFSZ: 25,
  SIGSYS: 31,
};

{
  exitCodes: {
    [std.toString(128 + signals[name])]: (128 + signals[name]) + ' ' + name
    for name in std.objectFields(signals)
  },

  causes: {
    completed: 'green',
    shutdown: 'blue',
    'error': 'red',
    oom: 'purple',
    start_error: pink,
    probe: 'orange',
    deadline: brown,
    evicted: teal,
    node: lilac,
    grace_expired: 'yellow',
    unknown: grey,
  },

  // Of a pod or a Job.
  outcomes: {
    succeeded: 'green',
    failed: 'red',
    rejected: pink,
    deadline: $.causes.deadline,
    evicted: $.causes.evicted,
    node: $.causes.node,
  },

  unreadyReasons: {
    crash: 'red',
    probe: $.causes.probe,
    gate: salmon,
    node: $.causes.node,
    config: pink,
    image: 'purple',
    mount: brown,
    sandbox: teal,
    resources: 'yellow',
    volume: olive,
    placement: 'blue',
    gated: slate,
    starting: grey,
  },

  problemReasons: $.unreadyReasons {
    disrupted: 'light-blue',
    creation_blocked: 'light-purple',
    job_failed: 'light-red',
    failed_pods: 'super-light-red',
    terminating: 'light-orange',
  },

  waitingReasons: {
    CrashLoopBackOff: $.unreadyReasons.crash,
    CreateContainerConfigError: $.unreadyReasons.config,
    CreateContainerError: salmon,
    RunContainerError: 'orange',
    ImagePullBackOff: $.unreadyReasons.image,
    ErrImagePull: lilac,
    InvalidImageName: brown,
    ContainerCreating: $.unreadyReasons.starting,
    PodInitializing: slate,
  },

  disruptionReasons: {
    EvictionByEvictionAPI: 'blue',
    PreemptionByScheduler: 'yellow',
    TerminationByKubelet: $.causes.evicted,
    DeletionByTaintManager: 'orange',
    DeletionByPodGC: $.causes.node,
  },

  pullReasons: {
    auth: 'red',
    not_found: 'orange',
    invalid_name: salmon,
    platform: pink,
    rate_limited: 'purple',
    kubelet_qps: lilac,
    disk_full: brown,
    tls: olive,
    dns: teal,
    timeout: 'yellow',
    network: 'blue',
    other: grey,
  },

  creationReasons: { quota: 'orange', admission: 'purple', other: $.pullReasons.other },

  nodeFailures: {
    exit: 'red',
    oom: $.causes.oom,
    pull: 'blue',
    sandbox: $.unreadyReasons.sandbox,
    mount: $.unreadyReasons.mount,
  },

  phases: { scheduling: 'blue', init: 'purple', starting: $.unreadyReasons.starting, readiness: 'orange' },
  blockers: { containers: 'blue', kubelet: 'orange', finalizer: 'purple' },
  hooks: { poststart: 'red', prestop: 'orange' },
  churn: { created: 'blue', deleted: grey },
}
