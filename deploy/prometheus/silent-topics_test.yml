rule_files: [silent-topics.yml]
evaluation_interval: 1m
tests:
  - name: A silent topic alerts through a restart of lagwatch, until it is written
    interval: 1m
    input_series:
      - {series: 'kafka_topic_partitions{topic="orders"}', values: 3x30}
      - {series: 'kafka_topic_silent{topic="orders"}', values: _x5 1x4 stale}
      - {series: 'kafka_topic_last_write_timestamp_seconds{topic="orders"}', values: 60x9 stale _x9 1200x10}
      - {series: 'kafka_topic_silent{topic="__consumer_offsets"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: LagwatchTopicSilent}
      - eval_time: 5m
        alertname: LagwatchTopicSilent
        exp_alerts: &orders
          - exp_labels: {severity: warning, topic: orders}
            exp_annotations:
              summary: A busy topic is no longer written.
              description: orders was written steadily, and that has stopped.
              runbook_url: docs/alerts.md#lagwatchtopicsilent
      - {eval_time: 19m, alertname: LagwatchTopicSilent, exp_alerts: *orders}
      - {eval_time: 21m, alertname: LagwatchTopicSilent}
