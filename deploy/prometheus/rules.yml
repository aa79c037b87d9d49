# Recording and alerting rules for every lagwatch that this Prometheus scrapes. Needs Prometheus 2.42.
# docs/alerts.md is the runbook. The Helm chart installs this same file.
#
# A cluster is (namespace, job, cluster_name); any of the three may be absent. Replicas differ in other
# labels, and every rule takes the max or min over them before it adds anything up.
groups:
  - name: lagwatch-consumers
    rules:
      # topk leaves one series a group, also while replicas disagree about its team.
      - record: consumergroup:kafka_consumergroup_info:max
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            max by (namespace, job, cluster_name, consumergroup, protocol, team) (kafka_consumergroup_info)
          )

      # The worst verdict of any replica. `unknown` comes last: it counts only if no replica knows better.
      - record: consumergroup:kafka_consumergroup_status:worst
        expr: |
          max by (namespace, job, cluster_name, consumergroup, status) (
            kafka_consumergroup_status{status="data_loss"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="stopped"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="stalled"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="rebalancing"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="falling_behind"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="ok"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="unknown"}
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max

      - record: consumergroup_topic:kafka_consumergroup_lag_seconds:max
        expr: |
          max by (namespace, job, cluster_name, consumergroup, topic) (kafka_consumergroup_lag_seconds)
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max

      - record: consumergroup:kafka_consumergroup_lag:sum
        expr: |
          sum by (namespace, job, cluster_name, consumergroup) (
            max by (namespace, job, cluster_name, consumergroup, topic) (kafka_consumergroup_lag_sum)
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max

      - record: consumergroup:kafka_consumergroup_rebalances:increase5m
        expr: |
          max by (namespace, job, cluster_name, consumergroup) (increase(kafka_consumergroup_rebalances_total[5m]))
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max

      # A consumer that falls off the log resets its offset within seconds, so this may be seen only once.
      - alert: LagwatchDataLost
        expr: |
          max by (namespace, job, cluster_name, consumergroup, topic) (
            kafka_consumergroup_lost_offsets > 0 unless kafka_consumergroup_topic_ignored
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
        keep_firing_for: 30m
        labels:
          severity: critical
        annotations:
          summary: Kafka deleted records before a consumer group read them.
          description: '{{ $labels.consumergroup }} missed {{ $value | printf "%.0f" }} offsets of {{ $labels.topic }}.'
          runbook_url: docs/alerts.md#lagwatchdatalost

      # Over half of the retention must be used up, or any backlog on a short-lived topic would page.
      - alert: LagwatchDataLossNear
        expr: |
          min by (namespace, job, cluster_name, consumergroup, topic) (
            (kafka_consumergroup_retention_headroom_seconds < 6 * 3600) < kafka_consumergroup_lag_seconds
            unless kafka_consumergroup_topic_ignored
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
        for: 2m
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: Retention will soon delete records that a consumer group has not read.
          description: >-
            Records of {{ $labels.topic }} that {{ $labels.consumergroup }} has not read can be deleted in
            {{ $value | humanizeDuration }}.
          runbook_url: docs/alerts.md#lagwatchdatalossnear

      # These three have no `for`: lagwatch has already waited out the group's own stall-after.
      # keep_firing_for covers a restart of lagwatch, which has to watch that long again.
      - alert: LagwatchConsumerStopped
        expr: consumergroup:kafka_consumergroup_status:worst{status="stopped"}
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A consumer group has a backlog and nobody to read it.
          description: '{{ $labels.consumergroup }} has unread records on partitions that no member owns.'
          runbook_url: docs/alerts.md#lagwatchconsumerstopped

      - alert: LagwatchConsumerStalled
        expr: consumergroup:kafka_consumergroup_status:worst{status="stalled"}
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A consumer group is running, but makes no progress.
          description: '{{ $labels.consumergroup }} has unread records and has stopped committing on some partition.'
          runbook_url: docs/alerts.md#lagwatchconsumerstalled

      - alert: LagwatchRebalanceStuck
        expr: consumergroup:kafka_consumergroup_status:worst{status="rebalancing"}
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A consumer group's rebalance does not end.
          description: '{{ $labels.consumergroup }} has been rebalancing for longer than its stall-after.'
          runbook_url: docs/alerts.md#lagwatchrebalancestuck

      - alert: LagwatchConsumerFallingBehind
        expr: consumergroup:kafka_consumergroup_status:worst{status="falling_behind"}
        for: 5m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: A consumer group does not keep up.
          description: '{{ $labels.consumergroup }} reads more slowly than producers write, or is past its behind-after.'
          runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind

      - alert: LagwatchConsumerLate
        expr: |
          consumergroup_topic:kafka_consumergroup_lag_seconds:max > 15 * 60
          unless on (namespace, job, cluster_name, consumergroup, topic) kafka_consumergroup_topic_ignored
        for: 5m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: Records wait a long time for a consumer group.
          description: '{{ $labels.consumergroup }} is {{ $value | humanizeDuration }} behind on {{ $labels.topic }}.'
          runbook_url: docs/alerts.md#lagwatchconsumerlate

      # A rolling deployment rebalances just as often, but ends.
      - alert: LagwatchRebalanceStorm
        expr: consumergroup:kafka_consumergroup_rebalances:increase5m >= 2
        for: 20m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: A consumer group keeps rebalancing.
          description: >-
            {{ $labels.consumergroup }} rebalanced {{ $value | printf "%.0f" }} times in the last 5 minutes.
          runbook_url: docs/alerts.md#lagwatchrebalancestorm

      - alert: LagwatchPartitionsUnowned
        expr: |
          max by (namespace, job, cluster_name, consumergroup, topic) (
            kafka_consumergroup_flagged_partitions{reason="unowned"}
            unless ignoring (reason) kafka_consumergroup_topic_ignored
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A running consumer group leaves partitions unassigned.
          description: 'No member of {{ $labels.consumergroup }} owns {{ $value }} of the partitions of {{ $labels.topic }}.'
          runbook_url: docs/alerts.md#lagwatchpartitionsunowned

      # A share group's lag is never known. When the whole cluster is out of reach, LagwatchStale says so once.
      - alert: LagwatchLagUnknown
        expr: |
          consumergroup:kafka_consumergroup_status:worst{status="unknown"}
          unless on (namespace, job, cluster_name, consumergroup)
            consumergroup:kafka_consumergroup_info:max{protocol="share"}
          and on (namespace, job, cluster_name) lagwatch_up == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A consumer group's lag cannot be measured.
          description: 'No replica of lagwatch can judge {{ $labels.consumergroup }}, so its other alerts may stay silent.'
          runbook_url: docs/alerts.md#lagwatchlagunknown

  - name: lagwatch-itself
    rules:
      # A cluster is expected if it was served in the last hour, or in the last day by a target that now fails.
      # A lagwatch that has never answered can be told only by its job's name.
      - alert: LagwatchDown
        expr: |
          group by (namespace, job, cluster_name) (
            last_over_time(lagwatch_up[1h])
            or (last_over_time(lagwatch_up[1d]) and on (job, instance) up == 0)
            or (up{job=~".*lagwatch.*"} == 0 unless on (namespace, job) last_over_time(lagwatch_up[1d]))
          )
          unless on (namespace, job, cluster_name) lagwatch_up
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot scrape lagwatch.
          description: 'No replica of {{ $labels.job }} answers, so no consumer alert can fire.'
          runbook_url: docs/alerts.md#lagwatchdown

      # Watching the timestamp change needs no agreement between clocks, and also catches polls that never end.
      - record: shard:lagwatch_total_shards:polling
        expr: |
          max by (namespace, job, cluster_name, shard) (
            lagwatch_total_shards
            and ignoring (shard) changes(lagwatch_last_success_timestamp_seconds[3m]) > 0
          )

      - alert: LagwatchStale
        expr: |
          group by (namespace, job, cluster_name) (lagwatch_up)
          unless on (namespace, job, cluster_name) shard:lagwatch_total_shards:polling
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: lagwatch gets no answer from Kafka.
          description: 'No replica of {{ $labels.job }} can poll the cluster, so no consumer alert can fire.'
          runbook_url: docs/alerts.md#lagwatchstale

      - alert: LagwatchShardMissing
        expr: |
          max by (namespace, job, cluster_name) (shard:lagwatch_total_shards:polling)
          - count by (namespace, job, cluster_name) (shard:lagwatch_total_shards:polling)
          > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Part of a Kafka cluster is not watched.
          description: 'No replica polls for {{ $value }} of the shards of {{ $labels.job }}.'
          runbook_url: docs/alerts.md#lagwatchshardmissing

      - alert: LagwatchGroupsDropped
        expr: max by (namespace, job, cluster_name) (lagwatch_dropped_groups) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: lagwatch has reached a limit and leaves groups out.
          description: 'A process of {{ $labels.job }} does not watch {{ $value | printf "%.0f" }} of its groups.'
          runbook_url: docs/alerts.md#lagwatchgroupsdropped

      - alert: LagwatchZooKeeperUnread
        expr: |
          sum by (namespace, job, cluster_name)
            (increase(lagwatch_errors_total{request=~"zookeeper|storm"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: lagwatch cannot read offsets from ZooKeeper.
          description: 'Groups that keep their offsets there may be missing from {{ $labels.job }}.'
          runbook_url: docs/alerts.md#lagwatchzookeeperunread
