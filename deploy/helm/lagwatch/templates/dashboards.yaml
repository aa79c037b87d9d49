{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $own := dict "root" $ "suffix" (print "-" (base $path | trimSuffix ".json")) }}
  {{- include "lagwatch.metadata" (merge $own (pick $.Values.dashboards "labels" "annotations")) | nindent 2 }}
data:
  lagwatch-{{ base $path }}: |
    {{- $.Files.Get $path | nindent 4 }}
{{- end }}
{{- end }}
