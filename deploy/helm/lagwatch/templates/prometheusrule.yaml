{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lagwatch.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/rules.yml" | replace "docs/alerts.md#" (print .Values.prometheusRule.runbookUrl "#") | nindent 2 }}
{{- end }}
