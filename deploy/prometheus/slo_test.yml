rule_files: [rules.yml, slo.yml]
group_eval_order: [lagwatch-consumers, lagwatch-itself, lagwatch-slo]
evaluation_interval: 30s
tests:
  - name: Only time that is shown to be within 30 s is good
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="healthy", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="healthy", status="ok"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="healthy", topic="orders"}', values: 5x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="behind", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="behind", status="falling_behind"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="behind", topic="orders"}', values: 31x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="blocked", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="blocked", status="blocked"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="blocked", topic="orders"}', values: 5x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="unknown", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="unknown", status="unknown"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="unknown", topic="orders"}', values: 5x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="partly", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="partly", status="falling_behind"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="partly", topic="orders"}', values: 5x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="undated", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="undated", status="falling_behind"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="undated", topic="orders"}', values: 5x20}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="healthy", topic="left"}', values: 900x20}
      - {series: 'kafka_consumergroup_topic_ignored{instance="a", consumergroup="healthy", topic="left"}', values: 1x20}
      - {series: 'kafka_consumergroup_flagged_partitions{instance="a", consumergroup="partly", topic="orders", reason="unknown"}', values: 1x20}
      - {series: 'kafka_consumergroup_lag_uncertainty_seconds{instance="a", consumergroup="undated", topic="orders"}', values: 'Inf Inf'}
      - {series: 'kafka_consumergroup_info{instance="restarted", consumergroup="healthy", slo="30s"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="restarted", consumergroup="healthy", status="unknown"}', values: 1x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="unlabelled"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="unlabelled", status="stalled"}', values: 1x20}
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="gone", slo="30s"}', values: 1 stale}
      - {series: 'kafka_consumergroup_info{instance="b", job="up", consumergroup="deleted", slo="30s"}', values: 1 stale}
      - {series: 'lagwatch_up{instance="b", job="up"}', values: 1x20}
      - {series: 'lagwatch_total_shards{instance="b", job="up", shard="0"}', values: 1x20}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="gone", status="ok"}', values: 1 stale}
    promql_expr_test:
      - expr: consumergroup:slo_30s:good
        eval_time: 2m
        exp_samples:
          - {labels: 'consumergroup:slo_30s:good{consumergroup="healthy"}', value: 1}
          - {labels: 'consumergroup:slo_30s:good{consumergroup="behind"}', value: 0}
          - {labels: 'consumergroup:slo_30s:good{consumergroup="blocked"}', value: 0}
          - {labels: 'consumergroup:slo_30s:good{consumergroup="unknown"}', value: 0}
          - {labels: 'consumergroup:slo_30s:good{consumergroup="partly"}', value: 0}
          - {labels: 'consumergroup:slo_30s:good{consumergroup="undated"}', value: 0}
          - {labels: 'consumergroup:slo_30s:good{consumergroup="gone"}', value: 0}

  - name: A few bad minutes page nobody, also at the very start; a quarter of an hour does until it is over
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", slo="30s", team="payments"}', values: 1x400}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1x400}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 45x4 5x94 45x14 5x100}
    alert_rule_test:
      - {eval_time: 4m, alertname: LagwatchLagBudgetBurning}
      - {eval_time: 107m, alertname: LagwatchLagBudgetBurning}
      - eval_time: 110m
        alertname: LagwatchLagBudgetBurning
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: billing, team: payments, slo: 30s}
            exp_annotations:
              summary: A consumer group is using up its budget of lag quickly.
              description: billing is too often over 30 seconds behind, blocked or unknown.
              runbook_url: docs/alerts.md#lagwatchlagbudgetburning
      - {eval_time: 121m, alertname: LagwatchLagBudgetBurning}

  - name: Much lost time is a warning for hours afterwards
    interval: 1m
    input_series:
      - {series: 'kafka_consumergroup_info{instance="a", consumergroup="billing", slo="30s", team="payments"}', values: 1x400}
      - {series: 'kafka_consumergroup_status{instance="a", consumergroup="billing", status="ok"}', values: 1x400}
      - {series: 'kafka_consumergroup_lag_seconds{instance="a", consumergroup="billing", topic="orders"}', values: 45x49 5x100}
    alert_rule_test:
      - eval_time: 120m
        alertname: LagwatchLagBudgetBurning
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing, team: payments, slo: 30s}
            exp_annotations:
              summary: A consumer group is using up its budget of lag.
              description: billing is too often over 30 seconds behind, blocked or unknown.
              runbook_url: docs/alerts.md#lagwatchlagbudgetburning
