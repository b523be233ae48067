apiVersion: v1
kind: Secret
metadata:
  name: alertmanager
  labels: {chart-version: {{ quote .Chart.Version }}}
data:
  alertmanager.json: {{ toJson .Values.alertmanager.config | b64enc }}
