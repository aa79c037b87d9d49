# Two clusters, watched by two copies of three shards, with everything for the Prometheus operator and Grafana.
replicas: 2
shards: 3
extraSecrets: [lagwatch-login]
config: |
  metrics.detail = "topic"

  [[group]]
  match = "^payments-"
  labels = { team = "payments" }

  [[cluster]]
  name = "eu"
  kafka.server = "kafka.eu.example:9092"

  [[cluster]]
  name = "us"
  kafka.server = "kafka.us.example:9093"
  tls.enabled = true
  sasl.enabled = true
  sasl.mechanism = "scram-sha512"
  sasl.username = "lagwatch"
  sasl.password-file = "/etc/lagwatch/secrets/lagwatch-login/password"
serviceMonitor:
  enabled: true
  labels:
    release: kube-prometheus-stack
prometheusRule:
  enabled: true
  labels:
    release: kube-prometheus-stack
  lagObjective: true
  runbookUrl: https://wiki.example/lag
dashboards:
  enabled: true
  annotations:
    grafana_folder: Kafka
