{{/* Short enough that a StatefulSet's suffixes still fit in a label. */}}
{{- define "lagwatch.name" -}}
{{- $name := ternary .Release.Name (printf "%s-lagwatch" .Release.Name) (contains "lagwatch" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 48 | trimSuffix "-" -}}
{{- end }}

{{- define "lagwatch.selector" -}}
app.kubernetes.io/name: lagwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* An object's metadata. Takes `root`, and optionally a `suffix` for the name, `labels` and `annotations`. */}}
{{- define "lagwatch.metadata" -}}
name: {{ include "lagwatch.name" .root }}{{ .suffix }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "lagwatch.selector" .root | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with .annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
