image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

kafka:
  # HOST:PORT of some brokers. Required, unless `config` or the properties file names them.
  servers: []
  # Becomes the label cluster_name.
  clusterName: ""
  # A Secret that holds the client.properties of Kafka's own tools. Its other keys appear beside that file,
  # in /etc/lagwatch/properties.
  properties:
    existingSecret: ""
    key: client.properties
  tls:
    enabled: false
    # A Secret with the authorities to trust, in place of the public ones.
    ca:
      existingSecret: ""
      key: ca.crt
    # A Secret with a client certificate.
    client:
      existingSecret: ""
      certKey: tls.crt
      keyKey: tls.key
  sasl:
    # plain, scram-sha256, scram-sha512, gssapi, oauthbearer or awsiam. Empty for no SASL.
    mechanism: ""
    username: ""
    # A Secret with the password or OAuth client secret. lagwatch follows changes to it.
    password:
      existingSecret: ""
      key: password

# lagwatch's TOML file: any option, [[cluster]] tables and [[group]] rules. It goes into a ConfigMap, so keep
# passwords out of it. The values under `kafka` above beat it.
config: ""
# ConfigMaps in this namespace that teams keep themselves, each with *.toml keys that hold their [[group]] rules.
# They apply after `config`, in this order, and a change needs no restart. One that does not exist yet counts as
# empty. Such a file can set any option, so let only people whom you trust with lagwatch's login write to them.
teamConfigMaps: []
extraArgs: []
env: []
# Further Secrets, each mounted at /etc/lagwatch/secrets/NAME.
extraSecrets: []

# Copies that each watch the whole cluster. Two keep the alerts alive through a node's failure.
replicas: 1
# Above 1, each copy is a StatefulSet of this many pods, which divide the groups between them.
shards: 1

serviceMonitor:
  enabled: false
  # Whatever your Prometheus selects by, such as `release: kube-prometheus-stack`.
  labels: {}
  # Fields of the ServiceMonitor's endpoint, such as scheme, tlsConfig or basicAuth.
  endpoint:
    interval: 30s

# The rules cover every lagwatch that Prometheus scrapes, so enable them in one release only.
prometheusRule:
  enabled: false
  labels: {}
  # Where your people can read docs/alerts.md.
  runbookUrl: docs/alerts.md
  # Also alert on busy topics that fall silent.
  silentTopics: false
  # Also the objective "under 30 s behind, 99% of the time", for groups with the label slo = "30s".
  lagObjective: false

# ConfigMaps for Grafana's dashboard sidecar. These too are needed once.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

serviceAccount:
  # For a cloud identity, such as eks.amazonaws.com/role-arn with awsiam.
  annotations: {}

# Memory grows with the cluster, so there is no limit by default.
resources:
  requests:
    cpu: 50m
    memory: 128Mi

# Neither probe fails when Kafka does. If the endpoint serves HTTPS, add `scheme: HTTPS` to both.
livenessProbe:
  httpGet:
    path: /-/healthy
    port: metrics
  timeoutSeconds: 5
readinessProbe:
  httpGet:
    path: /-/ready
    port: metrics
  periodSeconds: 5
  timeoutSeconds: 5

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
# By default a release's pods prefer different nodes.
affinity: {}
priorityClassName: ""
fullnameOverride: ""
