# A recipe for the objective "under 30 seconds behind, 99% of the time". List it under rule_files beside rules.yml, and give the
# groups that it holds for `labels = { slo = "30s" }` in a [[group]] table. docs/alerts.md explains it.
groups:
  - name: lagwatch-slo
    # The burn rates count evaluations, 120 to the hour.
    interval: 30s
    rules:
      # 1 while some replica shows that the group is within 30 s, and else 0: also when it is unknown or blocked, and for a day
      # after its series have gone, as when lagwatch is down.
      - record: consumergroup:slo_30s:good
        expr: |
          (
            group by (namespace, job, cluster_name, consumergroup) (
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
            and on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_info{slo="30s"}
            or 0 * group by (namespace, job, cluster_name, consumergroup) (
              kafka_consumergroup_info{slo="30s"}
              or last_over_time(kafka_consumergroup_info{slo="30s"}[1d])
                unless on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_info
            )
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          topk by (namespace, job, cluster_name, consumergroup) (1,
            group by (namespace, job, cluster_name, consumergroup, team) (
              kafka_consumergroup_info
              or on (namespace, job, cluster_name, consumergroup) last_over_time(kafka_consumergroup_info{slo="30s"}[1d])
            )
          )

      - record: consumergroup:slo_30s:bad
        expr: 1 - consumergroup:slo_30s:good

      # Of the 432 bad minutes that 30 days allow, 2% have gone in an hour or 5% in six, and it still goes on.
      - alert: LagwatchLagBudgetBurning
        expr: |
          sum_over_time(consumergroup:slo_30s:bad[1h]) / 120 > 0.144 and avg_over_time(consumergroup:slo_30s:bad[5m]) > 0.144
          or sum_over_time(consumergroup:slo_30s:bad[6h]) / 720 > 0.06 and avg_over_time(consumergroup:slo_30s:bad[30m]) > 0.06
        labels:
          severity: critical
        annotations:
          summary: A consumer group is using up its budget of lag quickly.
          description: '{{ $labels.consumergroup }} is too often over 30 seconds behind, blocked or unknown.'
          runbook_url: docs/alerts.md#lagwatchlagbudgetburning

      # At this pace the budget will not last.
      - alert: LagwatchLagBudgetBurning
        expr: |
          sum_over_time(consumergroup:slo_30s:bad[3d]) / 8640 > 0.01 and avg_over_time(consumergroup:slo_30s:bad[6h]) > 0.01
        labels:
          severity: warning
        annotations:
          summary: A consumer group is using up its budget of lag.
          description: '{{ $labels.consumergroup }} is too often over 30 seconds behind, blocked or unknown.'
          runbook_url: docs/alerts.md#lagwatchlagbudgetburning
