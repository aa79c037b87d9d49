{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lagwatch.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- $rules := .Values.prometheusRule }}
  groups:
    {{- range $file, $wanted := dict "rules" true "silent-topics" $rules.silentTopics "slo" $rules.lagObjective }}
    {{- if $wanted }}
    {{- $text := $.Files.Get (printf "files/%s.yml" $file) | replace "docs/alerts.md#" (print $rules.runbookUrl "#") }}
    {{- (fromYaml $text).groups | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
{{- end }}
