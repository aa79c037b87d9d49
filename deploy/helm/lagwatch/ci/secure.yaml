# Two replicas that use TLS and SASL, from existing Secrets.
replicas: 2
kafka:
  servers: ["kafka-1.example:9093", "kafka-2.example:9093"]
  clusterName: eu
  tls:
    enabled: true
    ca:
      existingSecret: cluster-ca
    client:
      existingSecret: lagwatch-certificate
  sasl:
    mechanism: plain
    username: $ConnectionString
    password:
      existingSecret: lagwatch-login
extraArgs: [--log.format=json]
env:
  - name: LAGWATCH_POLL_INTERVAL
    value: 15s
imagePullSecrets:
  - name: registry
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - key: monitoring
    operator: Exists
priorityClassName: monitoring
podLabels:
  team: platform
podAnnotations:
  prometheus.io/scrape: "true"
