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
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="stalled"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="billing", status="stopped"}', values: 1x5}
    alert_rule_test:
      - {alertname: LagwatchConsumerStalled, eval_time: 5m}
    promql_expr_test:
      - expr: count(ALERTS{alertname="LagwatchConsumerStopped", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a stopped group pages its team once, and through a restart of lagwatch
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", team="payments"}', values: 1x20}
      - {series: 'kafka_consumergroup_info{instance="b", consumergroup="billing", team="payments"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1 1 stale _x8 1x9}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="billing", status="ok"}', values: 1 1 stale _x8 1x9}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="stopped"}', values: _ _ 1 1 stale _ _ 1 1 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="billing", status="stopped"}', values: _ _ 1 1 stale _ _ 1 1 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="unknown"}', values: _x4 1 1 1 stale}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="billing", status="unknown"}', values: _x4 1 1 1 stale}
    alert_rule_test:
      - {alertname: LagwatchConsumerStopped, eval_time: 1m}
      - alertname: LagwatchConsumerStopped
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: stopped, team: payments}
            exp_annotations:
              summary: A consumer group has a backlog and nobody to read it.
              description: billing has unread records on partitions that no member owns.
              runbook_url: docs/alerts.md#lagwatchconsumerstopped
      - {alertname: LagwatchConsumerStopped, eval_time: 15m}
    promql_expr_test:
      - expr: count(ALERTS{alertname="LagwatchConsumerStopped", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a stalled group pages though one replica knows nothing, until the group is deleted
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x5 stale}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="stalled"}', values: 1x5 stale}
      - {series: 'kafka_consumergroup_status{instance="b", consumergroup="billing", status="unknown"}', values: 1x5 stale}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="healthy"}', values: 1x10}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="healthy", status="ok"}', values: 1x10}
    alert_rule_test:
      - alertname: LagwatchConsumerStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: stalled}
            exp_annotations:
              summary: A consumer group is running, but makes no progress.
              description: billing has unread records and has stopped committing on some partition.
              runbook_url: docs/alerts.md#lagwatchconsumerstalled
      - {alertname: LagwatchConsumerStalled, eval_time: 10m}

  - name: only a rebalance that lagwatch calls stuck pages
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x5}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="brief"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="rebalancing"}', values: 1x5}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="brief", status="ok"}', values: 1x5}
      - {series: 'kafka_consumergroup_state{instance="a", consumergroup="brief", state="rebalancing"}', values: 1x5}
    alert_rule_test:
      - alertname: LagwatchRebalanceStuck
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, status: rebalancing}
            exp_annotations:
              summary: A consumer group's rebalance does not end.
              description: billing has been rebalancing for longer than its stall-after.
              runbook_url: docs/alerts.md#lagwatchrebalancestuck

  - name: falling behind must last
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x6}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="burst"}', values: 1x6}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="falling_behind"}', values: 1x6}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="burst", status="falling_behind"}', values: 1x3 stale}
    alert_rule_test:
      - {alertname: LagwatchConsumerFallingBehind, eval_time: 4m}
      - alertname: LagwatchConsumerFallingBehind
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, status: falling_behind}
            exp_annotations:
              summary: A consumer group does not keep up.
              description: billing reads more slowly than producers write, or is past its behind-after.
              runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind

  - name: late is judged in seconds, and not on ignored topics
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x15}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="busy"}', values: 1x15}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 1200x6 stale}
      - {series: 'kafka_consumergroup_lag_seconds{instance="b", consumergroup="billing", topic="orders"}', values: 1190x6 stale}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="retry"}', values: 5000x15}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="retry"}', values: 1x15}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="busy", topic="orders"}', values: 890x15}
      - {series: 'kafka_consumergroup_lag_sum{instance="a", consumergroup="busy", topic="orders"}', values: 9000000x15}
    alert_rule_test:
      - {alertname: LagwatchConsumerLate, eval_time: 4m}
      - alertname: LagwatchConsumerLate
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Records wait a long time for a consumer group.
              description: billing is 20m 0s behind on orders.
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
    alert_rule_test:
      - {alertname: LagwatchDataLossNear, eval_time: 1m}
      - alertname: LagwatchDataLossNear
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Retention will soon delete records that a consumer group has not read.
              description: Records of orders that billing has not read can be deleted in 1h 0m 0s.
              runbook_url: docs/alerts.md#lagwatchdatalossnear

  - name: a loss seen once pages for half an hour
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x40}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", consumergroup="billing", topic="orders"}', values: _ _ 1500000 stale}
      - {series: 'kafka_consumergroup_lost_offsets{instance="b", consumergroup="billing", topic="orders"}', values: _ _ 1500000 stale}
      - {series: 'kafka_consumergroup_lost_offsets{instance="a", consumergroup="billing", topic="retry"}', values: 9x40}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="retry"}', values: 1x40}
    alert_rule_test:
      - {alertname: LagwatchDataLost, eval_time: 1m}
      - alertname: LagwatchDataLost
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: Kafka deleted records before a consumer group read them.
              description: billing missed 1500000 offsets of orders.
              runbook_url: docs/alerts.md#lagwatchdatalost
      - {alertname: LagwatchDataLost, eval_time: 35m}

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

  - name: unowned partitions must last
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing"}', values: 1x16}
      - {series: 'kafka_consumergroup_flagged_partitions{instance="a", consumergroup="billing", topic="orders", reason="unowned"}', values: 2x16}
      - {series: 'kafka_consumergroup_flagged_partitions{instance="b", consumergroup="billing", topic="orders", reason="unowned"}', values: 2x16}
      - {series: 'kafka_consumergroup_flagged_partitions{instance="a", consumergroup="billing", topic="moving", reason="unowned"}', values: 2x3 stale}
      - {series: 'kafka_consumergroup_flagged_partitions{instance="a", consumergroup="billing", topic="new", reason="uncommitted"}', values: 2x16}
      - {series: 'kafka_consumergroup_flagged_partitions{instance="a", consumergroup="billing", topic="retry", reason="unowned"}', values: 2x16}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="billing", topic="retry"}', values: 1x16}
    alert_rule_test:
      - {alertname: LagwatchPartitionsUnowned, eval_time: 14m}
      - alertname: LagwatchPartitionsUnowned
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, topic: orders}
            exp_annotations:
              summary: A running consumer group leaves partitions unassigned.
              description: No member of billing owns 2 of the partitions of orders.
              runbook_url: docs/alerts.md#lagwatchpartitionsunowned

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
