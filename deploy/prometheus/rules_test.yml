# promtool test rules deploy/prometheus/rules_test.yml
# One sample a minute. Instances a and b are replicas. An expectation lists every alert of that name, so the
# groups that it leaves out must stay quiet.
rule_files: [rules.yml]
evaluation_interval: 1m
group_eval_order: [lagwatch-consumers, lagwatch-itself]

tests:
  - name: replicas do not double a value, and clusters stay apart
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", team="payments"}', values: 1x5}
      - {series: 'kafka_consumergroup_info{instance="b", consumergroup="billing", team="payments"}', values: 1x5}
      - {series: 'kafka_consumergroup_lag_sum{instance="a", consumergroup="billing", topic="orders"}', values: 100x5}
      - {series: 'kafka_consumergroup_lag_sum{instance="b", consumergroup="billing", topic="orders"}', values: 90x5}
      - {series: 'kafka_consumergroup_lag_sum{instance="a", consumergroup="billing", topic="refunds"}', values: 7x5}
      - {series: 'kafka_consumergroup_lag_sum{instance="b", consumergroup="billing", topic="refunds"}', values: 7x5}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", cluster_name="us"}', values: 1x5}
      - {series: 'kafka_consumergroup_lag_sum{instance="a", consumergroup="billing", cluster_name="us", topic="orders"}', values: 5x5}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", job="staging"}', values: 1x5}
      - {series: 'kafka_consumergroup_lag_sum{instance="a", consumergroup="billing", job="staging", topic="orders"}', values: 1x5}
    promql_expr_test:
      - expr: consumergroup:kafka_consumergroup_lag:sum + 0
        eval_time: 5m
        exp_samples:
          - {labels: '{consumergroup="billing", team="payments"}', value: 107}
          - {labels: '{consumergroup="billing", cluster_name="us"}', value: 5}
          - {labels: '{consumergroup="billing", job="staging"}', value: 1}

  - name: replicas that disagree about status and team give one page
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", team="payments"}', values: 1x5}
      - {series: 'kafka_consumergroup_info{instance="b", consumergroup="billing", team="search"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="stalled"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="billing", status="stopped"}', values: 1x5}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="billing", status="stalled"}', values: 200x5}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="billing", status="stalled"}', values: 120x5}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="b", consumergroup="billing", status="stopped"}', values: 200x5}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="b", consumergroup="billing", status="stopped"}', values: 120x5}
    alert_rule_test:
      - {alertname: LagwatchConsumerStalled, eval_time: 5m}
    promql_expr_test:
      - expr: count(ALERTS{alertname="LagwatchConsumerStopped", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a stopped service pages its team until there is evidence that it is back, however long lagwatch is away
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", team="payments"}', values: 1x3 stale _x40 1x10}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x3 stale}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x3 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1 1 stale _x45 1x7}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="stopped"}', values: _ _ 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="inactive"}', values: _x45 1 1 1 stale}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="billing", status="stopped"}', values: _ 70 130 190 stale}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="billing", status="stopped"}', values: _ 120x2 stale}
    alert_rule_test:
      - {alertname: LagwatchConsumerStopped, eval_time: 1m}
      - alertname: LagwatchConsumerStopped
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: stopped, team: payments}
            exp_annotations:
              summary: A consumer group has a backlog and nobody to read it.
              description: billing has unread records on partitions that no member owns.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerstopped
      - alertname: LagwatchConsumerStopped
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: stopped, team: payments}
            exp_annotations:
              summary: A consumer group has a backlog and nobody to read it.
              description: billing has unread records on partitions that no member owns.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerstopped
      - {alertname: LagwatchConsumerStopped, eval_time: 54m}

  - name: a group that stops pages nobody if it never ran or hardly did, and warns if it may be a job
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{job="kafka", instance="a", consumergroup="found"}', values: 1x70}
      - {series: 'kafka_consumergroup_status{job="kafka", instance="a", consumergroup="found", status="stopped"}', values: 1x70}
      - {series: 'kafka_consumergroup_standstill_seconds{job="kafka", instance="a", consumergroup="found", status="stopped"}', values: 130+60x70}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{job="kafka", instance="a", consumergroup="found", status="stopped"}', values: 120x70}
      - {series: 'kafka_consumergroup_info{job="kafka", instance="a", consumergroup="test"}', values: 1x70}
      - {series: 'kafka_consumergroup_status{job="kafka", instance="a", consumergroup="test", status="stopped"}', values: 1x70}
      - {series: 'kafka_consumergroup_standstill_seconds{job="kafka", instance="a", consumergroup="test", status="stopped"}', values: 130+60x70}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{job="kafka", instance="a", consumergroup="test", status="stopped"}', values: 120x70}
      - {series: 'kafka_consumergroup_info{job="kafka", instance="a", consumergroup="job"}', values: 1x70}
      - {series: 'kafka_consumergroup_status{job="kafka", instance="a", consumergroup="job", status="stopped"}', values: 1x70}
      - {series: 'kafka_consumergroup_standstill_seconds{job="kafka", instance="a", consumergroup="job", status="stopped"}', values: 130+60x70}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{job="kafka", instance="a", consumergroup="job", status="stopped"}', values: 120x70}
      - {series: 'kafka_consumergroup_usage{job="kafka", instance="a", consumergroup="test", reason="brief"}', values: 1x70}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{job="kafka", instance="a", consumergroup="test"}', values: 86400x70}
      - {series: 'kafka_consumergroup_usage{job="kafka", instance="a", consumergroup="job", reason="sustained"}', values: 1x70}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{job="kafka", instance="a", consumergroup="job"}', values: 86400x70}
      - {series: 'kafka_consumergroup_info{job="kafka", instance="a", consumergroup="retired"}', values: 1x70}
      - {series: 'kafka_consumergroup_status{job="kafka", instance="a", consumergroup="retired", status="inactive"}', values: 1x70}
      - {series: 'kafka_consumergroup_lost_offsets{job="kafka", instance="a", consumergroup="retired", topic="orders"}', values: 500x70}
    alert_rule_test:
      - alertname: LagwatchConsumerStopped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: kafka, severity: warning, consumergroup: job, status: stopped}
            exp_annotations:
              summary: A consumer group has stopped, and may be a job in its first pause.
              description: job has unread records on partitions that no member owns.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerstopped
      - {alertname: LagwatchDataLost, eval_time: 5m}
      - alertname: LagwatchInactiveGroups
        eval_time: 65m
        exp_alerts:
          - exp_labels: {job: kafka, severity: info}
            exp_annotations:
              summary: Some consumer groups have unread records, and nobody seems to run them.
              description: 3 of the groups of kafka look abandoned, and will page nobody.
              runbook_url: docs/alerts.md#lagwatchinactivegroups

  - name: the pause of a job is remembered across a restart of lagwatch, and a missed turn pages
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="sink"}', values: 1x30}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="sink", reason="scheduled"}', values: 1 1 stale}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="sink"}', values: 86400 86400 stale}
      - {series: 'kafka_consumergroup_usual_pause_seconds{instance="a", consumergroup="sink"}', values: 600 600 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="sink", status="ok"}', values: 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="sink", status="stalled"}', values: _x4 1x26}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="sink", status="stalled"}', values: _x4 120+60x26}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="sink", status="stalled"}', values: _x4 120x26}
    alert_rule_test:
      - {alertname: LagwatchConsumerStalled, eval_time: 16m}
      - alertname: LagwatchConsumerStalled
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: sink, status: stalled}
            exp_annotations:
              summary: A consumer group is running, but makes no progress.
              description: sink has unread records on some partition where its commit gets no further.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerstalled

  - name: a restart does not put off a stall, unless a commit came in between
    interval: 1m
    input_series:
      - {series: 'lagwatch_up{instance="a"}', values: 1 1 stale 1 1}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x5}
      - {series: 'kafka_consumergroup_last_progress_timestamp_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 0 60 stale}
      - {series: 'kafka_consumergroup_standstill_lag{instance="a", consumergroup="billing", status="stalled"}', values: _ 90 stale 95 99}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="unknown"}', values: _x3 1 1}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="billing", status="stalled"}', values: _ 50 stale 20 80}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="billing", status="stalled"}', values: _ 120 stale 120 120}
      - {series: 'kafka_consumergroup_standstill_backlog_seconds{instance="a", consumergroup="billing", status="stalled"}', values: _x3 900 960}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="moving"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="moving", reason="continuous"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="moving"}', values: 86400x5}
      - {series: 'kafka_consumergroup_last_progress_timestamp_seconds{instance="a", consumergroup="moving", topic="orders"}', values: 0 60 stale}
      - {series: 'kafka_consumergroup_standstill_lag{instance="a", consumergroup="moving", status="stalled"}', values: _ 90 stale 60 65}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="moving", status="ok"}', values: 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="moving", status="unknown"}', values: _x3 1 1}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="moving", status="stalled"}', values: _ 50 stale 20 80}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="moving", status="stalled"}', values: _ 120 stale 120 120}
      - {series: 'kafka_consumergroup_standstill_backlog_seconds{instance="a", consumergroup="moving", status="stalled"}', values: _x3 900 960}
    alert_rule_test:
      - alertname: LagwatchConsumerStalled
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: stalled}
            exp_annotations:
              summary: A consumer group is running, but makes no progress.
              description: billing has unread records on some partition where its commit gets no further.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerstalled

  - name: a restart alone does not use up a short grace period
    interval: 1m
    input_series:
      - {series: 'lagwatch_up{instance="a"}', values: 1 1 stale 1}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="quick"}', values: 1x3}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="quick", reason="continuous"}', values: 1x3}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="quick"}', values: 86400x3}
      - {series: 'kafka_consumergroup_last_progress_timestamp_seconds{instance="a", consumergroup="quick", topic="orders"}', values: 0 60 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="quick", status="ok"}', values: 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="quick", status="unknown"}', values: _x3 1}
      - {series: 'kafka_consumergroup_standstill_lag{instance="a", consumergroup="quick", status="stalled"}', values: _x3 95}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="quick", status="stalled"}', values: _x3 4}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="quick", status="stalled"}', values: _x3 40}
      - {series: 'kafka_consumergroup_standstill_backlog_seconds{instance="a", consumergroup="quick", status="stalled"}', values: _x3 900}
    promql_expr_test:
      - expr: consumergroup:standstill_seconds:max
        eval_time: 3m
        exp_samples:
          - {labels: 'consumergroup:standstill_seconds:max{consumergroup="quick", status="stalled"}', value: 19}
    alert_rule_test:
      - alertname: LagwatchConsumerStalled
        eval_time: 3m
        exp_alerts: []

  - name: a stall only warns while it may be the habit of a group that commits rarely
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="sink"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="sink", reason="brief"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="sink"}', values: 86400x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="sink", status="stalled"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="sink", status="unknown"}', values: 1x5}
      - {series: 'kafka_consumergroup_standstill_seconds{instance="a", consumergroup="sink", status="stalled"}', values: 130+60x5}
      - {series: 'kafka_consumergroup_standstill_grace_seconds{instance="a", consumergroup="sink", status="stalled"}', values: 120x5}
    alert_rule_test:
      - alertname: LagwatchConsumerStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: sink, status: stalled}
            exp_annotations:
              summary: A consumer group makes no progress, and may be one that commits rarely.
              description: sink has unread records on some partition where its commit gets no further.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerstalled

  - name: a missing service pages until it would be inactive, though lagwatch has forgotten it
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x2 stale}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x2 stale}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 3600x2 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="missing"}', values: 1x2 stale}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="test"}', values: 1x70}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="test", reason="brief"}', values: 1x70}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="test"}', values: 86400x70}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="test", status="missing"}', values: 1x70}
    alert_rule_test:
      - alertname: LagwatchGroupMissing
        eval_time: 59m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: missing}
            exp_annotations:
              summary: A consumer group that should exist does not.
              description: Kafka has neither members nor commits for billing.
              runbook_url: docs/alerts.md#lagwatchgroupmissing
      - {alertname: LagwatchGroupMissing, eval_time: 61m}

  - name: a hanging transaction pages for a group that is in use
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="blocked"}', values: 1x5}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="closed"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="closed", reason="brief"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="closed"}', values: 86400x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="closed", status="blocked"}', values: 1x5}
    alert_rule_test:
      - alertname: LagwatchConsumerBlocked
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: blocked}
            exp_annotations:
              summary: A producer's transaction does not end, and holds a consumer group up.
              description: billing cannot read past a transaction that has been open for too long.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerblocked

  - name: a crash loop warns until the first commit, also while a new lagwatch counts again
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x20}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="brief"}', values: 1x20}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x20}
      - {series: 'kafka_consumergroup_failed_starts{instance="a", consumergroup="billing"}', values: 3 4 stale}
      - {series: 'kafka_consumergroup_lag_max{instance="a", consumergroup="billing", topic="orders"}', values: _x12 5x8}
    alert_rule_test:
      - alertname: LagwatchCrashLoop
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing}
            exp_annotations:
              summary: A consumer group keeps starting, and has never committed.
              description: The members of billing come and go without a commit.
              runbook_url: docs/alerts.md#lagwatchcrashloop
      - {alertname: LagwatchCrashLoop, eval_time: 17m}

  - name: a loss or a skip that only the counter shows is alerted
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x40}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x40}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x40}
      - {series: 'kafka_consumergroup_missed_offsets_total{instance="a", consumergroup="billing", topic="orders", reason="deleted"}', values: 0x9 4000x30}
      - {series: 'kafka_consumergroup_missed_offsets_total{instance="a", consumergroup="billing", topic="retry", reason="deleted"}', values: 0+9x40}
      - {series: 'kafka_consumergroup_missed_offsets_total{instance="a", consumergroup="billing", topic="orders", reason="skipped"}', values: 0x9 4000x30}
      - {series: 'kafka_consumergroup_missed_offsets_total{instance="a", consumergroup="billing", topic="retry", reason="skipped"}', values: 0+9x40}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="retry"}', values: 1x40}
    alert_rule_test:
      - {alertname: LagwatchDataLost, eval_time: 9m}
      - alertname: LagwatchDataLost
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Kafka deleted records before a consumer group read them.
              description: billing missed about 4000 offsets of orders.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchdatalost
      - alertname: LagwatchOffsetsSkipped
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: A consumer group's commit jumped over records.
              description: billing very probably skipped records of orders.
              runbook_url: docs/alerts.md#lagwatchoffsetsskipped

  - name: a counter that appears is a loss, unless Prometheus has only just found its lagwatch
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1x20}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x20}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x20}
      - {series: 'kafka_consumergroup_missed_offsets_total{instance="a", consumergroup="billing", topic="orders", reason="deleted"}', values: _x10 4000x10}
      - {series: 'kafka_consumergroup_info{instance="b", consumergroup="old"}', values: _x10 1x10}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="old", status="ok"}', values: _x10 1x10}
      - {series: 'kafka_consumergroup_usage{instance="b", consumergroup="old", reason="continuous"}', values: _x10 1x10}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="b", consumergroup="old"}', values: _x10 86400x10}
      - {series: 'kafka_consumergroup_missed_offsets_total{instance="b", consumergroup="old", topic="orders", reason="deleted"}', values: _x10 4000x10}
    alert_rule_test:
      - {alertname: LagwatchDataLost, eval_time: 9m}
      - alertname: LagwatchDataLost
        eval_time: 10m
        exp_alerts: &appeared
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Kafka deleted records before a consumer group read them.
              description: billing missed about 4000 offsets of orders.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchdatalost
      - {alertname: LagwatchDataLost, eval_time: 20m, exp_alerts: *appeared}

  - name: every label of a group reaches its alerts, and a new deployment of lagwatch starts no second one
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", pod="a", revision="a", consumergroup="billing", protocol="classic", team="payments", tier="gold"}', values: 1x4 stale}
      - {series: 'kafka_consumergroup_status{instance="a", pod="a", revision="a", consumergroup="billing", status="blocked"}', values: 1x4 stale}
      - {series: 'kafka_consumergroup_usage{instance="a", pod="a", revision="a", consumergroup="billing", reason="continuous"}', values: 1x4 stale}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", pod="a", revision="a", consumergroup="billing"}', values: 86400x4 stale}
      - {series: 'kafka_consumergroup_topic_info{instance="a", pod="a", revision="a", consumergroup="billing", topic="orders", team="payments", tier="gold"}', values: 1x4 stale}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", pod="a", revision="a", consumergroup="billing", topic="orders"}', values: 4000x4 stale}
      - {series: 'kafka_consumergroup_info{instance="b", pod="b", revision="b", consumergroup="billing", protocol="classic", team="payments", tier="gold"}', values: _x6 1x4}
      - {series: 'kafka_consumergroup_status{instance="b", pod="b", revision="b", consumergroup="billing", status="blocked"}', values: _x6 1x4}
      - {series: 'kafka_consumergroup_usage{instance="b", pod="b", revision="b", consumergroup="billing", reason="continuous"}', values: _x6 1x4}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="b", pod="b", revision="b", consumergroup="billing"}', values: _x6 86400x4}
      - {series: 'kafka_consumergroup_topic_info{instance="b", pod="b", revision="b", consumergroup="billing", topic="orders", team="payments", tier="gold"}', values: _x6 1x4}
      - {series: 'kafka_consumergroup_lost_offsets{instance="b", pod="b", revision="b", consumergroup="billing", topic="orders"}', values: _x6 4000x4}
    alert_rule_test:
      - alertname: LagwatchConsumerBlocked
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: blocked, team: payments, tier: gold, revision: a}
            exp_annotations:
              summary: A producer's transaction does not end, and holds a consumer group up.
              description: billing cannot read past a transaction that has been open for too long.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerblocked
      - alertname: LagwatchDataLost
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders, team: payments, tier: gold, revision: a}
            exp_annotations:
              summary: Kafka deleted records before a consumer group read them.
              description: billing missed about 4000 offsets of orders.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchdatalost

  - name: only a rebalance that lagwatch calls stuck pages
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x5}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="brief"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="rebalancing"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="brief", status="ok"}', values: 1x5}
      - {series: 'kafka_consumergroup_state{instance="a", consumergroup="brief", state="rebalancing"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x5}
    alert_rule_test:
      - alertname: LagwatchRebalanceStuck
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: rebalancing}
            exp_annotations:
              summary: A consumer group's rebalance does not end.
              description: billing has been rebalancing, or not ready, for longer than its stall-after.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchrebalancestuck

  - name: falling behind must last
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x6}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="burst"}', values: 1x6}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="falling_behind"}', values: 1x6}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="burst", status="falling_behind"}', values: 1x3 stale}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x6}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x6}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="burst", reason="continuous"}', values: 1x6}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="burst"}', values: 86400x6}
    alert_rule_test:
      - {alertname: LagwatchConsumerFallingBehind, eval_time: 4m}
      - alertname: LagwatchConsumerFallingBehind
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, status: falling_behind}
            exp_annotations:
              summary: A consumer group does not keep up.
              description: billing reads more slowly than producers write, or is past its behind-after.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind

  - name: a service is late past its own limit, and a job only past its pause
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x15}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x15}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x15}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1x15}
      - {series: 'kafka_consumergroup_late_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 1200x6 stale}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="hourly"}', values: 1x15}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="hourly", reason="continuous"}', values: 1x15}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="hourly"}', values: 86400x15}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="hourly", status="ok"}', values: 1x15}
      - {series: 'kafka_consumergroup_late_seconds{instance="a", consumergroup="hourly", topic="orders"}', values: 1200x6 stale}
      - {series: 'kafka_consumergroup_late_seconds{instance="b", consumergroup="billing", topic="orders"}', values: 1190x6 stale}
      - {series: 'kafka_consumergroup_usual_pause_seconds{instance="a", consumergroup="hourly"}', values: 3300 stale}
    alert_rule_test:
      - {alertname: LagwatchConsumerLate, eval_time: 4m}
      - alertname: LagwatchConsumerLate
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Records wait a long time for a consumer group.
              description: billing is 20m 0s behind on orders.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerlate
      - {alertname: LagwatchConsumerLate, eval_time: 11m}

  - name: data loss is near when hours are left and over half of the retention is used
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x5}
      - {series: 'kafka_consumergroup_retention_headroom_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 3600x5}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 600000x5}
      - {series: 'kafka_consumergroup_retention_headroom_seconds{instance="b", consumergroup="billing", topic="orders"}', values: 3660x5}
      - {series: 'kafka_consumergroup_lag_seconds{instance="b", consumergroup="billing", topic="orders"}', values: 599940x5}
      - {series: 'kafka_consumergroup_retention_headroom_seconds{instance="a", consumergroup="billing", topic="short-lived"}', values: 590x5}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="short-lived"}', values: 10x5}
      - {series: 'kafka_consumergroup_retention_headroom_seconds{instance="a", consumergroup="billing", topic="days-left"}', values: 200000x5}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="days-left"}', values: 400000x5}
      - {series: 'kafka_consumergroup_retention_headroom_seconds{instance="a", consumergroup="billing", topic="retry"}', values: 60x5}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="retry"}', values: 3540x5}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="retry"}', values: 1x5}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x5}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1x5}
    alert_rule_test:
      - {alertname: LagwatchDataLossNear, eval_time: 1m}
      - alertname: LagwatchDataLossNear
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Retention will soon delete records that a consumer group has not read.
              description: Records of orders that billing has not read can be deleted in 1h 0m 0s.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchdatalossnear

  - name: a loss seen once pages for 25 minutes
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x40}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", consumergroup="billing", topic="orders"}', values: _ _ 1500000 stale}
      - {series: 'kafka_consumergroup_lost_offsets{instance="b", consumergroup="billing", topic="orders"}', values: _ _ 1500000 stale}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", consumergroup="billing", topic="retry"}', values: 9x40}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="retry"}', values: 1x40}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x40}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x40}
    alert_rule_test:
      - {alertname: LagwatchDataLost, eval_time: 1m}
      - alertname: LagwatchDataLost
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Kafka deleted records before a consumer group read them.
              description: billing missed about 1500000 offsets of orders.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchdatalost
      - {alertname: LagwatchDataLost, eval_time: 35m}

  - name: a loss goes on paging when a new lagwatch takes its topic for one that was left
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x60}
      - {series: 'kafka_consumergroup_usage{instance="a", consumergroup="billing", reason="continuous"}', values: 1x60}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{instance="a", consumergroup="billing"}', values: 86400x60}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", consumergroup="billing", topic="orders"}', values: 9x60}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="orders"}', values: _x5 1x55}
      - {series: 'kafka_consumergroup_topic_left{instance="a", consumergroup="billing", topic="orders"}', values: _x5 1x55}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", consumergroup="billing", topic="old"}', values: 9x60}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="old"}', values: 1x60}
      - {series: 'kafka_consumergroup_topic_left{instance="a", consumergroup="billing", topic="old"}', values: 1x60}
    promql_expr_test:
      - expr: count by (topic) (ALERTS{alertname="LagwatchDataLost", alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{topic="orders"}', value: 1}

  - name: a storm outlasts a deployment, and neither replicas nor a restart of lagwatch add to it
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x25}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="deployed"}', values: 1x25}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="occasional"}', values: 1x25}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="restarted"}', values: 1x25}
      - {series: 'kafka_consumergroup_rebalances_total{instance="a", consumergroup="billing"}', values: 0+2x25}
      - {series: 'kafka_consumergroup_rebalances_total{instance="b", consumergroup="billing"}', values: 0+2x25}
      - {series: 'kafka_consumergroup_rebalances_total{instance="a", consumergroup="deployed"}', values: 0+6x10 60x15}
      - {series: 'kafka_consumergroup_rebalances_total{instance="a", consumergroup="occasional"}', values: 0+0.3x25}
      - {series: 'kafka_consumergroup_rebalances_total{instance="b", consumergroup="occasional"}', values: 0+0.3x25}
      - {series: 'kafka_consumergroup_rebalances_total{instance="a", consumergroup="restarted"}', values: 900x3 0x22}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="job"}', values: 1x25}
      - {series: 'kafka_consumergroup_rebalances_total{instance="a", consumergroup="job"}', values: 0+2x25}
      - {series: 'kafka_consumergroup_state{instance="a", consumergroup="job", state="empty"}', values: 1x25}
    alert_rule_test:
      - {alertname: LagwatchRebalanceStorm, eval_time: 19m}
      - alertname: LagwatchRebalanceStorm
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing}
            exp_annotations:
              summary: A consumer group keeps rebalancing.
              description: billing rebalanced 10 times in the last 5 minutes.
              runbook_url: docs/alerts.md#lagwatchrebalancestorm

  - name: lag is unknown only if no replica knows it, it could be known, and the cluster answers
    interval: 1m
    input_series:
      - {series: 'lagwatch_up{instance="a"}', values: 1x16}
      - {series: 'lagwatch_up{instance="a", cluster_name="us"}', values: 0x16}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x16}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="known-to-b"}', values: 1x16}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="queue", protocol="share"}', values: 1x16}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="cut-off", cluster_name="us"}', values: 1x16}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="unknown"}', values: 1x16}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="known-to-b", status="unknown"}', values: 1x16}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="queue", status="unknown"}', values: 1x16}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="known-to-b", status="ok"}', values: 1x16}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="cut-off", cluster_name="us", status="unknown"}', values: 1x16}
      - {series: 'kafka_consumergroup_unmeasured{instance="a", consumergroup="billing", reason="unknown"}', values: 1x16}
      - {series: 'kafka_consumergroup_unmeasured{instance="a", consumergroup="known-to-b", reason="unknown"}', values: 1x16}
      - {series: 'kafka_consumergroup_unmeasured{instance="a", consumergroup="cut-off", cluster_name="us", reason="unknown"}', values: 1x16}
    alert_rule_test:
      - {alertname: LagwatchLagUnknown, eval_time: 14m}
      - alertname: LagwatchLagUnknown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, status: unknown}
            exp_annotations:
              summary: A consumer group's lag cannot be measured.
              description: No replica of lagwatch can judge billing, so its other alerts may stay silent.
              runbook_url: docs/alerts.md#lagwatchlagunknown

  - name: lagwatch is down when its last replica is, whatever the job is called
    interval: 1m
    input_series:
      - {series: 'up{job="kafka", instance="a"}', values: 1x2 0x88}
      - {series: 'lagwatch_up{job="kafka", instance="a"}', values: 1x2 stale}
      - {series: 'up{job="kafka", instance="b"}', values: 1x10 0x80}
      - {series: 'lagwatch_up{job="kafka", instance="b"}', values: 1x10 stale}
      - {series: 'up{job="node", instance="c"}', values: 0x90}
    alert_rule_test:
      - {alertname: LagwatchDown, eval_time: 13m}
      - alertname: LagwatchDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical, job: kafka}
            exp_annotations:
              summary: Prometheus cannot scrape lagwatch.
              description: No replica of kafka answers, so no consumer alert can fire.
              runbook_url: docs/alerts.md#lagwatchdown
    promql_expr_test:
      - expr: count(ALERTS{alertname="LagwatchDown", alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a cluster that vanishes with its target pages for an hour
    interval: 1m
    input_series:
      - {series: 'up{job="lagwatch", instance="a"}', values: 1x2 stale}
      - {series: 'lagwatch_up{job="lagwatch", instance="a", cluster_name="eu"}', values: 1x2 stale}
      - {series: 'up{job="lagwatch", instance="b"}', values: 1x70}
      - {series: 'lagwatch_up{job="lagwatch", instance="b", cluster_name="us"}', values: 1x70}
    alert_rule_test:
      - alertname: LagwatchDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: lagwatch, cluster_name: eu}
            exp_annotations:
              summary: Prometheus cannot scrape lagwatch.
              description: No replica of lagwatch answers, so no consumer alert can fire.
              runbook_url: docs/alerts.md#lagwatchdown
      - {alertname: LagwatchDown, eval_time: 65m}

  - name: a lagwatch that never started is down
    interval: 1m
    input_series:
      - {series: 'up{job="lagwatch", instance="a"}', values: 0x5}
      - {series: 'up{job="lagwatch", instance="b"}', values: 0x5}
    alert_rule_test:
      - alertname: LagwatchDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: lagwatch}
            exp_annotations:
              summary: Prometheus cannot scrape lagwatch.
              description: No replica of lagwatch answers, so no consumer alert can fire.
              runbook_url: docs/alerts.md#lagwatchdown

  - name: lagwatch is stale when no replica polls, even if it last said up
    interval: 1m
    input_series:
      - {series: 'lagwatch_up{job="lagwatch", instance="a"}', values: 1x2 0x17}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="a", shard="0"}', values: 1x20}
      - {series: 'lagwatch_last_success_timestamp_seconds{job="lagwatch", instance="a"}', values: 0+60x2 120x17}
      - {series: 'lagwatch_up{job="lagwatch", instance="b"}', values: 1x20}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="b", shard="0"}', values: 1x20}
      - {series: 'lagwatch_last_success_timestamp_seconds{job="lagwatch", instance="b"}', values: 0+60x10 600x9}
    alert_rule_test:
      - {alertname: LagwatchStale, eval_time: 12m}
      - alertname: LagwatchStale
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, job: lagwatch}
            exp_annotations:
              summary: lagwatch gets no answer from Kafka.
              description: No replica of lagwatch can poll the cluster, so no consumer alert can fire.
              runbook_url: docs/alerts.md#lagwatchstale
      - {alertname: LagwatchShardMissing, eval_time: 20m}

  - name: a lagwatch that never reached Kafka is stale
    interval: 1m
    input_series:
      - {series: 'lagwatch_up{job="lagwatch", instance="a"}', values: 0x5}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="a", shard="0"}', values: 1x5}
    alert_rule_test:
      - alertname: LagwatchStale
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: lagwatch}
            exp_annotations:
              summary: lagwatch gets no answer from Kafka.
              description: No replica of lagwatch can poll the cluster, so no consumer alert can fire.
              runbook_url: docs/alerts.md#lagwatchstale

  - name: a shard is missing when its last replica is
    interval: 1m
    input_series:
      - {series: 'lagwatch_up{job="lagwatch", instance="a-0"}', values: 1x20}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="a-0", shard="0"}', values: 2x20}
      - {series: 'lagwatch_last_success_timestamp_seconds{job="lagwatch", instance="a-0"}', values: 0+60x20}
      - {series: 'lagwatch_up{job="lagwatch", instance="b-0"}', values: 1x20}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="b-0", shard="0"}', values: 2x20}
      - {series: 'lagwatch_last_success_timestamp_seconds{job="lagwatch", instance="b-0"}', values: 0+60x20}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="a-1", shard="1"}', values: 2x2 stale}
      - {series: 'lagwatch_last_success_timestamp_seconds{job="lagwatch", instance="a-1"}', values: 0+60x2 stale}
      - {series: 'lagwatch_total_shards{job="lagwatch", instance="b-1", shard="1"}', values: 2x10 stale}
      - {series: 'lagwatch_last_success_timestamp_seconds{job="lagwatch", instance="b-1"}', values: 0+60x10 stale}
    alert_rule_test:
      - {alertname: LagwatchShardMissing, eval_time: 15m}
      - alertname: LagwatchShardMissing
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, job: lagwatch}
            exp_annotations:
              summary: Part of a Kafka cluster is not watched.
              description: No replica polls for 1 of the shards of lagwatch.
              runbook_url: docs/alerts.md#lagwatchshardmissing
      - {alertname: LagwatchStale, eval_time: 20m}

  - name: dropped groups
    interval: 1m
    input_series:
      - {series: 'lagwatch_dropped_groups{job="lagwatch", instance="a"}', values: 0 40x16}
      - {series: 'lagwatch_dropped_groups{job="lagwatch", instance="b"}', values: 0 40x16}
    alert_rule_test:
      - {alertname: LagwatchGroupsDropped, eval_time: 15m}
      - alertname: LagwatchGroupsDropped
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: lagwatch}
            exp_annotations:
              summary: lagwatch has reached a limit and leaves groups out.
              description: A process of lagwatch does not watch 40 of its groups.
              runbook_url: docs/alerts.md#lagwatchgroupsdropped

  - name: ZooKeeper unread
    interval: 1m
    input_series:
      - {series: 'lagwatch_errors_total{job="lagwatch", request="zookeeper", error="NO_ANSWER"}', values: 0+6x16}
      - {series: 'lagwatch_errors_total{job="brief", request="storm", error="NO_ANSWER"}', values: 0 3x15}
      - {series: 'lagwatch_errors_total{job="kafka", request="Metadata", error="TIMED_OUT"}', values: 0+6x16}
    alert_rule_test:
      - {alertname: LagwatchZooKeeperUnread, eval_time: 15m}
      - alertname: LagwatchZooKeeperUnread
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: lagwatch}
            exp_annotations:
              summary: lagwatch cannot read offsets from ZooKeeper.
              description: Groups that keep their offsets there may be missing from lagwatch.
              runbook_url: docs/alerts.md#lagwatchzookeeperunread

  - name: an alert tells its own group's diagnosis, and stays the same alert when that changes
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{job="kafka", instance="a", consumergroup="bill\"ing"}', values: 1x15}
      - {series: 'kafka_consumergroup_usage{job="kafka", instance="a", consumergroup="bill\"ing", reason="continuous"}', values: 1x15}
      - {series: 'kafka_consumergroup_active_until_timestamp_seconds{job="kafka", instance="a", consumergroup="bill\"ing"}', values: 86400x15}
      - {series: 'kafka_consumergroup_status{job="kafka", instance="a", consumergroup="bill\"ing", status="falling_behind"}', values: 1x15}
      - {series: 'kafka_consumergroup_diagnosis_info{job="kafka", instance="a", consumergroup="bill\"ing", cause="undetermined"}', values: 1x15}
      - {series: 'kafka_consumergroup_diagnosis_info{job="kafka", instance="b", consumergroup="bill\"ing", cause="hot_partition", topic="orders", partition="0", client_id="billing-3", client_host="/10.0.4.7"}', values: _x7 1 1 stale}
      - {series: 'kafka_consumergroup_diagnosis_info{job="kafka", instance="b", consumergroup="bill\"ing", cause="producer_surge", topic="orders"}', values: _x9 1x6}
      - {series: 'kafka_consumergroup_diagnosis_info{job="kafka", instance="a", consumergroup="bill\"ing", cluster_name="us", cause="no_members"}', values: 1x15}
      - {series: 'kafka_consumergroup_diagnosis_info{job="kafka", instance="a", consumergroup="other", cause="no_members"}', values: 1x15}
    alert_rule_test:
      - alertname: LagwatchConsumerFallingBehind
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: kafka, consumergroup: 'bill"ing', status: falling_behind}
            exp_annotations:
              summary: A consumer group does not keep up.
              description: bill"ing reads more slowly than producers write, or is past its behind-after.
              diagnosis: undetermined
              runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind
      - alertname: LagwatchConsumerFallingBehind
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: kafka, consumergroup: 'bill"ing', status: falling_behind}
            exp_annotations:
              summary: A consumer group does not keep up.
              description: bill"ing reads more slowly than producers write, or is past its behind-after.
              diagnosis: hot_partition, topic orders, partition 0, client billing-3, host /10.0.4.7
              runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind
      - alertname: LagwatchConsumerFallingBehind
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, job: kafka, consumergroup: 'bill"ing', status: falling_behind}
            exp_annotations:
              summary: A consumer group does not keep up.
              description: bill"ing reads more slowly than producers write, or is past its behind-after.
              diagnosis: producer_surge, topic orders
              runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertname="LagwatchConsumerFallingBehind", alertstate="firing"}[15m]))
        eval_time: 15m
        exp_samples:
          - {labels: '{}', value: 1}
