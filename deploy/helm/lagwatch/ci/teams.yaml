# Each team keeps its own rules, in a ConfigMap that it applies itself:
#
#   kubectl create configmap lagwatch-payments --from-file=payments.toml --dry-run=client -o yaml | kubectl apply -f -
kafka:
  servers: ["kafka:9092"]
# A group belongs to the team that its name begins with, unless a team's own rule says otherwise.
config: |
  [[group]]
  match = '^([a-z]+)-'
  labels = { team = "$1" }
teamConfigMaps: [lagwatch-payments, lagwatch-search]
