apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "lagwatch.metadata" (dict "root" . "annotations" .Values.serviceAccount.annotations) | nindent 2 }}
automountServiceAccountToken: false
