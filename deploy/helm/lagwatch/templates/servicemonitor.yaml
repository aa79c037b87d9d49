{{- if .Values.serviceMonitor.enabled }}
{{- /* The default job is the Service's name alone, under which the dashboards would mix two namespaces' clusters. */}}
{{- $job := dict "action" "replace" "targetLabel" "job" "replacement" (printf "%s/%s" .Release.Namespace (include "lagwatch.name" .)) }}
{{- $endpoint := deepCopy .Values.serviceMonitor.endpoint }}
{{- $_ := set $endpoint "relabelings" (prepend ($endpoint.relabelings | default list) $job) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "lagwatch.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "lagwatch.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      {{- toYaml $endpoint | nindent 6 }}
{{- end }}
