apiVersion: 1
providers:
  - name: lagwatch
    type: file
    options:
      path: /etc/grafana/dashboards
