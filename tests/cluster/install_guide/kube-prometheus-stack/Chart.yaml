apiVersion: v2
name: kube-prometheus-stack
description: Stands in for the chart of this name, in the test of docs/install.md.
version: 1.0.0
