# Like the real chart's, this route names a receiver that goes when the list of receivers is replaced.
alertmanager:
  config:
    route:
      receiver: "null"
      group_by: [namespace]
      routes: [{receiver: "null", matchers: ['alertname = "Watchdog"']}]
    receivers: [{name: "null"}]
