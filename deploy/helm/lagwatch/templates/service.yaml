apiVersion: v1
kind: Service
metadata:
  {{- include "lagwatch.metadata" (dict "root" .) | nindent 2 }}
spec:
  # Headless: every pod has to be scraped by itself.
  clusterIP: None
  selector:
    {{- include "lagwatch.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 9308
      targetPort: metrics
