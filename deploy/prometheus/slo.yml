# A recipe for the objective "under 30 seconds behind, 99% of the time". List it under rule_files beside rules.yml, and give the
# groups that it holds for `labels = { slo = "30s" }` in a [[group]] table. docs/alerts.md explains it.
groups:
  - name: lagwatch-slo
    # The burn rates count evaluations, 120 to the hour.
    interval: 30s
    rules:
      # The groups that the objective holds for. One whose series have gone stays for as long as its cluster is not wholly
      # watched, and for a day at most. Otherwise it was deleted.
      - record: consumergroup:slo_30s:held
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            group by (namespace, job, cluster_name, consumergroup, team) (
              kafka_consumergroup_info{slo="30s"}
              or on (namespace, job, cluster_name, consumergroup) (
                last_over_time(kafka_consumergroup_info{slo="30s"}[1d])
                and on (namespace, job, cluster_name, consumergroup) consumergroup:slo_30s:held
                unless on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_info
                unless on (namespace, job, cluster_name) (
                  count by (namespace, job, cluster_name) (
                    group by (namespace, job, cluster_name, shard) (lagwatch_total_shards and ignoring (shard) lagwatch_up == 1)
                  )
                  >= max by (namespace, job, cluster_name) (lagwatch_total_shards)
                )
              )
            )
          )

      # 1 while some replica shows that the group is within 30 s, and else 0: also when it is unknown or blocked.
      - record: consumergroup:slo_30s:good
        expr: |
          consumergroup:slo_30s:held and on (namespace, job, cluster_name, consumergroup) (
            kafka_consumergroup_status{status=~"ok|falling_behind"}
            unless on (namespace, job, cluster_name, instance, consumergroup) (
              (
                kafka_consumergroup_lag_seconds >= 30
                or kafka_consumergroup_lag_uncertainty_seconds == +Inf
                or kafka_consumergroup_flagged_partitions{reason="unknown"}
              )
              unless on (namespace, job, cluster_name, instance, consumergroup, topic) kafka_consumergroup_topic_ignored
            )
          )
          or 0 * consumergroup:slo_30s:held

      - record: consumergroup:slo_30s:bad
        expr: 1 - consumergroup:slo_30s:good

      # Of the 432 bad minutes that 30 days allow, 2% have gone in an hour or 5% in six, and it still goes on.
      - record: consumergroup:slo_30s:fast_burn
        expr: |
          (
            sum_over_time(consumergroup:slo_30s:bad[1h]) / 120 > 0.144 and avg_over_time(consumergroup:slo_30s:bad[5m]) > 0.144
            or sum_over_time(consumergroup:slo_30s:bad[6h]) / 720 > 0.06 and avg_over_time(consumergroup:slo_30s:bad[30m]) > 0.06
          )
          and consumergroup:slo_30s:held

      - alert: LagwatchLagBudgetBurning
        expr: |
          consumergroup:slo_30s:fast_burn
            + on (namespace, job, cluster_name, consumergroup) group_right (team) consumergroup:alert_labels:remembered
          or on (namespace, job, cluster_name, consumergroup) consumergroup:slo_30s:fast_burn
        labels:
          severity: critical
        annotations:
          summary: A consumer group is using up its budget of lag quickly.
          description: '{{ $labels.consumergroup }} is too often over 30 seconds behind, blocked or unknown.'
          runbook_url: docs/alerts.md#lagwatchlagbudgetburning

      # At this pace the budget will not last.
      - record: consumergroup:slo_30s:slow_burn
        expr: |
          (
            sum_over_time(consumergroup:slo_30s:bad[3d]) / 8640 > 0.01 and avg_over_time(consumergroup:slo_30s:bad[6h]) > 0.01
          )
          and consumergroup:slo_30s:held

      - alert: LagwatchLagBudgetBurning
        expr: |
          consumergroup:slo_30s:slow_burn
            + on (namespace, job, cluster_name, consumergroup) group_right (team) consumergroup:alert_labels:remembered
          or on (namespace, job, cluster_name, consumergroup) consumergroup:slo_30s:slow_burn
        labels:
          severity: warning
        annotations:
          summary: A consumer group is using up its budget of lag.
          description: '{{ $labels.consumergroup }} is too often over 30 seconds behind, blocked or unknown.'
          runbook_url: docs/alerts.md#lagwatchlagbudgetburning
