# An alert that is off unless this file is listed under rule_files, beside rules.yml. Narrow the `topic` pattern to the
# topics that should never rest: one that is busy only by day falls silent every evening.
groups:
  - name: lagwatch-topics
    rules:
      # A lagwatch that has just started does not know that the topic was busy. So the alert goes on until a write is seen.
      - alert: LagwatchTopicSilent
        expr: |
          max by (namespace, job, cluster_name, topic) (kafka_topic_silent{topic=~"[^_].*"})
          or on (namespace, job, cluster_name, topic) (
            max without (alertstate) (ALERTS{alertname="LagwatchTopicSilent", alertstate="firing"})
            and on (namespace, job, cluster_name, topic) last_over_time(kafka_topic_partitions[10m])
            unless on (namespace, job, cluster_name, topic) kafka_topic_last_write_timestamp_seconds
          )
        labels:
          severity: warning
        annotations:
          summary: A busy topic is no longer written.
          description: '{{ $labels.topic }} was written steadily, and that has stopped.'
          runbook_url: docs/alerts.md#lagwatchtopicsilent
