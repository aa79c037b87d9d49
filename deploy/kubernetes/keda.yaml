# Scales a consumer to the members that lagwatch says it needs. Replace the Deployment, Prometheus's address and the group.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fraud-check
spec:
  scaleTargetRef:
    name: fraud-check
  # Not 0 if lagwatch is the application's sidecar: nothing would be left to see the lag.
  minReplicaCount: 1
  # More consumers than partitions stay idle.
  maxReplicaCount: 12
  # Used once that has been unknown for 15 minutes.
  fallback:
    failureThreshold: 3
    replicas: 4
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          # Each change is a rebalance.
          stabilizationWindowSeconds: 600
  triggers:
    - type: prometheus
      # With a threshold of 1, the value is the number of replicas.
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # If Prometheus knows this group in several clusters, add the job or cluster_name.
        # The last value stands while lagwatch restarts, or Kafka is out of reach.
        query: >-
          max(kafka_consumergroup_consumers_needed{consumergroup="fraud-check"})
          or max(last_over_time(kafka_consumergroup_consumers_needed{consumergroup="fraud-check"}[15m]))
        threshold: "1"
        # Or else an unknown number would read as none, and scale the consumer down.
        ignoreNullValues: "false"
