apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lagwatch.metadata" (dict "root" .) | nindent 2 }}
data:
  {{- dict "lagwatch.toml" .Values.config | toYaml | nindent 2 }}
