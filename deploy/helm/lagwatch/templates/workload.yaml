{{- if gt (int .Values.shards) 1 }}
{{- range $copy := until (int .Values.replicas) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "lagwatch.metadata" (dict "root" $ "suffix" (printf "-r%d" $copy)) | nindent 2 }}
spec:
  serviceName: {{ include "lagwatch.name" $ }}
  replicas: {{ int $.Values.shards }}
  podManagementPolicy: Parallel
  {{- include "lagwatch.pods" (dict "root" $ "component" (printf "shards-r%d" $copy)) | nindent 2 }}
{{- end }}
{{- else }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lagwatch.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  {{- include "lagwatch.pods" (dict "root" . "component" "exporter") | nindent 2 }}
{{- end }}
