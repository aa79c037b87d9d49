# Scales a consumer on how long its records wait. Replace the Deployment, Prometheus's address and the group.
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
  # Used while the lag is unknown.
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
      # One replica for each `threshold` seconds of lag.
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # If Prometheus knows this group in several clusters, add the job or cluster_name.
        # Topics that the group has left, or that its rules ignore, would hold it at its largest size.
        query: max(kafka_consumergroup_lag_seconds{consumergroup="fraud-check"} unless kafka_consumergroup_topic_ignored)
        threshold: "30"
        # Or else an unknown lag would read as none, and scale the consumer down.
        ignoreNullValues: "false"
