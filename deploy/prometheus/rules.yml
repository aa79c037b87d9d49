# Recording and alerting rules for every lagwatch that this Prometheus scrapes. Needs Prometheus 2.42.
# docs/alerts.md is the runbook. The Helm chart installs this same file.
#
# A cluster is (namespace, job, cluster_name); any of the three may be absent. Replicas differ in other
# labels, and every rule takes the max or min over them before it adds anything up.
#
# lagwatch stores nothing, so the rules named `remembered` carry what it has learnt about each group across its
# restarts. Each reads its own last result. The order of the rules matters: one that names a later rule gets that
# rule's result of the evaluation before.
groups:
  - name: lagwatch-consumers
    rules:
      # topk leaves one series a group, also while replicas disagree about its team.
      - record: consumergroup:kafka_consumergroup_info:max
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            max by (namespace, job, cluster_name, consumergroup, protocol, team) (kafka_consumergroup_info)
          )

      # The worst verdict of any replica. The last two count only if no replica knows better.
      - record: consumergroup:kafka_consumergroup_status:worst
        expr: |
          max by (namespace, job, cluster_name, consumergroup, status) (
            kafka_consumergroup_status{status="data_loss"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="missing"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="stopped"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="stalled"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="blocked"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="rebalancing"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="falling_behind"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="ok"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="inactive"}
            or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_status{status="unknown"}
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max

      # One for each group. A replica that has just started may not know yet what another does.
      - record: consumergroup:kafka_consumergroup_diagnosis_info:best
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            max by (namespace, job, cluster_name, consumergroup, cause, topic, partition, client_id, client_host) (
              kafka_consumergroup_diagnosis_info{cause!="undetermined"}
              or on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_diagnosis_info
            )
          )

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

      # When the group becomes inactive. Nothing is remembered of a group without this.
      - record: consumergroup:active_until:remembered
        expr: |
          max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_active_until_timestamp_seconds)
          or last_over_time(consumergroup:active_until:remembered[30m]) > time()
          or last_over_time(consumergroup:active_until:remembered[30m])
            and on (namespace, job, cluster_name, consumergroup) consumergroup:kafka_consumergroup_info:max

      - record: consumergroup:last_progress:remembered
        expr: |
          max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_last_progress_timestamp_seconds)
          or last_over_time(consumergroup:last_progress:remembered[30m]) and consumergroup:active_until:remembered

      # When the present standstill began. The cases, in order:
      # - lagwatch saw it begin.
      # - The clock stops while Kafka is down. So does that of a short standstill once lagwatch has been down for a minute.
      # - lagwatch has started again, and takes up the clock. Not if lag has fallen: then a commit came in between.
      # - It was not seen before the restart, so it is taken to have begun a usual restart's time earlier: 45
      #   seconds, and less in proportion where the grace period is under two minutes.
      - record: consumergroup:standstill_start:remembered
        expr: |
          (
            time() - max by (namespace, job, cluster_name, consumergroup) (
              kafka_consumergroup_standstill_seconds unless kafka_consumergroup_standstill_backlog_seconds
            )
            or consumergroup:standstill_start:remembered + (time() - timestamp(consumergroup:standstill_start:remembered))
              and (
                consumergroup:standstill_start:remembered and on (namespace, job, cluster_name) max by (namespace, job, cluster_name) (lagwatch_up) == 0
                or consumergroup:standstill_start:remembered > time() - 180 unless on (namespace, job, cluster_name) last_over_time(lagwatch_up[1m])
              )
            or consumergroup:standstill_start:remembered
              unless on (namespace, job, cluster_name, consumergroup) (
                consumergroup:kafka_consumergroup_status:worst{status!="unknown"}
                  unless on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_standstill_seconds
                or max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_standstill_lag) < consumergroup:standstill_lag:remembered
                  and on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_standstill_seconds < 90
                  unless on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_last_progress_timestamp_seconds
              )
            or time() - max by (namespace, job, cluster_name, consumergroup) (
              kafka_consumergroup_standstill_seconds + clamp_max(kafka_consumergroup_standstill_grace_seconds * 3 / 8, 45)
            )
          )
          and consumergroup:active_until:remembered

      - record: consumergroup:standstill_lag:remembered
        expr: |
          max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_standstill_lag)
          or consumergroup:standstill_lag:remembered and consumergroup:standstill_start:remembered

      # Of a commit that has stood still since it started, lagwatch knows only the backlog's age. The commit has
      # stood for that long, or as long as the clock above says if that is less. If the group was never seen to
      # commit, lagwatch's verdict decides.
      - record: consumergroup:standstill_seconds:inherited
        expr: |
          max by (namespace, job, cluster_name, consumergroup, status) (
            kafka_consumergroup_standstill_backlog_seconds
              and on (namespace, job, cluster_name, consumergroup)
              consumergroup:kafka_consumergroup_status:worst{status=~"stopped|stalled|data_loss|inactive"}
              unless on (namespace, job, cluster_name, consumergroup) consumergroup:last_progress:remembered
            or kafka_consumergroup_standstill_backlog_seconds
              <= on (namespace, job, cluster_name, consumergroup) group_left ()
              (time() - consumergroup:standstill_start:remembered)
            or clamp_max(kafka_consumergroup_standstill_backlog_seconds, 0)
              + on (namespace, job, cluster_name, consumergroup) group_left ()
              (time() - consumergroup:standstill_start:remembered)
          )

      - record: consumergroup:standstill_seconds:max
        expr: |
          consumergroup:standstill_seconds:inherited
            > max by (namespace, job, cluster_name, consumergroup, status) (kafka_consumergroup_standstill_seconds)
          or max by (namespace, job, cluster_name, consumergroup, status) (kafka_consumergroup_standstill_seconds)

      # Long enough to count as a pause.
      - record: consumergroup:standstill_seconds:long
        expr: |
          max by (namespace, job, cluster_name, consumergroup) (consumergroup:standstill_seconds:max)
          >= clamp_max(max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_standstill_grace_seconds), 120)

      # This has a value for the one evaluation in which a pause ends.
      - record: consumergroup:pause_seconds:ended
        expr: |
          consumergroup:pause_seconds:open
          and on (namespace, job, cluster_name, consumergroup)
            consumergroup:kafka_consumergroup_status:worst{status=~"ok|falling_behind"}
          unless consumergroup:standstill_seconds:long

      # A pause that began before the group was seen to commit is of unknown length. On a quiet topic, backlog waits
      # for only a part of a pause, so the time without a commit counts.
      - record: consumergroup:pause_seconds:open
        expr: |
          time() - consumergroup:last_progress:remembered > consumergroup:standstill_seconds:long
          or consumergroup:standstill_seconds:long and consumergroup:last_progress:remembered
          or consumergroup:pause_seconds:open and consumergroup:active_until:remembered
            unless consumergroup:pause_seconds:ended

      # Two pauses of like length are a habit, unless the group is known as a service: then they were outages.
      - record: consumergroup:pause_seconds:repeated
        expr: |
          (consumergroup:pause_seconds:ended + consumergroup:last_pause_seconds:remembered) / 2
          and consumergroup:pause_seconds:ended / consumergroup:last_pause_seconds:remembered > 2 / 3 < 1.5
          unless consumergroup:rank:remembered == 2

      # How far a group is relied on. 0: it has run. 1: for a while, but it may be a job that is about to pause.
      # 2: it is a service, a job whose pauses are known, or expected.
      - record: consumergroup:rank:remembered
        expr: |
          (
            2 * group by (namespace, job, cluster_name, consumergroup) (
              kafka_consumergroup_usage{reason=~"scheduled|expected"}
              or kafka_consumergroup_usage{reason="continuous"}
                unless on (namespace, job, cluster_name, consumergroup) last_over_time(consumergroup:last_pause_seconds:remembered[30m]) > 0
              or consumergroup:pause_seconds:repeated
            )
            or last_over_time(consumergroup:rank:remembered[30m]) == 2
            or group by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_usage{reason=~"continuous|sustained"})
            or last_over_time(consumergroup:rank:remembered[30m])
            or 0 * group by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_usage)
          )
          and consumergroup:active_until:remembered

      # This and the next are forgotten, as 0, after a run of six pauses' length or twelve hours.
      - record: consumergroup:usual_pause_seconds:remembered
        expr: |
          (
            max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_usual_pause_seconds)
            or consumergroup:pause_seconds:repeated
            or 0 * (
              max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_running_seconds)
              > clamp_max(6 * last_over_time(consumergroup:usual_pause_seconds:remembered[30m]), 12 * 3600)
            )
            or last_over_time(consumergroup:usual_pause_seconds:remembered[30m])
          )
          and consumergroup:active_until:remembered

      - record: consumergroup:last_pause_seconds:remembered
        expr: |
          (
            consumergroup:pause_seconds:ended
            or 0 * (
              max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_running_seconds)
              > clamp_max(6 * last_over_time(consumergroup:last_pause_seconds:remembered[30m]), 12 * 3600)
            )
            or last_over_time(consumergroup:last_pause_seconds:remembered[30m])
          )
          and consumergroup:active_until:remembered

      # The rank of each group that is not inactive. A job has three pauses' time more, so that a missed turn pages.
      - record: consumergroup:rank:active
        expr: |
          consumergroup:rank:remembered and (
            consumergroup:active_until:remembered > time()
            or consumergroup:active_until:remembered + 3 * (
              consumergroup:usual_pause_seconds:remembered > 0 or consumergroup:last_pause_seconds:remembered
            ) > time()
          )

      - record: consumergroup:rank:in_use
        expr: |
          consumergroup:rank:active >= 1
          or consumergroup:rank:active and on (namespace, job, cluster_name, consumergroup) (
            kafka_consumergroup_state{state=~"stable|rebalancing|not_ready"} or consumergroup:last_progress:remembered > time() - 60
          )

      # A standstill past the group's own grace period, and past its usual pause by half.
      - record: consumergroup:standstill_seconds:overdue
        expr: |
          (
            consumergroup:standstill_seconds:max >= on (namespace, job, cluster_name, consumergroup) group_left ()
            max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_standstill_grace_seconds)
            unless consumergroup:standstill_seconds:max < on (namespace, job, cluster_name, consumergroup) group_left ()
            1.5 * consumergroup:usual_pause_seconds:remembered
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max

      # An alert ends on evidence, not for lack of it. These are the alerts that go on, with the value -1: their
      # group has no verdict, as after a restart of lagwatch or while Kafka is down, or stands as it was found.
      - record: alert:lagwatch:held
        expr: |
          -max without (alertstate) (
            ALERTS{alertname=~"Lagwatch.+", alertstate="firing"}
              unless on (namespace, job, cluster_name, consumergroup) (
                consumergroup:kafka_consumergroup_status:worst{status!~"unknown|inactive"}
                or kafka_consumergroup_unmeasured{reason="ahead_of_log"}
              )
            or ALERTS{alertname=~"Lagwatch.+", alertstate="firing"}
              and on (namespace, job, cluster_name, consumergroup, status) kafka_consumergroup_standstill_backlog_seconds
              and on (namespace, job, cluster_name, consumergroup, status) consumergroup:kafka_consumergroup_status:worst
          )
          and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active

      # The labels of each group's alerts: all of its own, with the value 0. Some of a target's labels may differ between
      # replicas and deployments, and no list can name them all. So the set stays as it is while the group has an alert.
      - record: consumergroup:alert_labels:remembered
        expr: |
          consumergroup:alert_labels:remembered and on (namespace, job, cluster_name, consumergroup) ALERTS{alertname=~"Lagwatch.+"}
          or on (namespace, job, cluster_name, consumergroup) 0 * topk by (namespace, job, cluster_name, consumergroup) (1,
            max without (instance, pod, node, container, endpoint, protocol) (kafka_consumergroup_info)
          )

      # The same for alerts about one topic, and only for groups that have labels.
      - record: consumergroup_topic:alert_labels:remembered
        expr: |
          consumergroup_topic:alert_labels:remembered
            and on (namespace, job, cluster_name, consumergroup, topic) ALERTS{alertname=~"Lagwatch.+"}
          or on (namespace, job, cluster_name, consumergroup, topic) 0 * topk by (namespace, job, cluster_name, consumergroup, topic) (1,
            max without (instance, pod, node, container, endpoint) (kafka_consumergroup_topic_info)
          )

      # Below the detail `partition` the counter appears with its first rise, which increase() cannot see. It then has fewer
      # samples than its group's other series.
      - record: consumergroup_topic:missed_offsets:lately
        expr: |
          increase(kafka_consumergroup_missed_offsets_total[5m]) > 0
          or kafka_consumergroup_missed_offsets_total > 0 and on (namespace, job, cluster_name, consumergroup, instance, topic, reason) (
            sum by (namespace, job, cluster_name, consumergroup, instance, topic, reason) (
              count_over_time(kafka_consumergroup_missed_offsets_total[5m])
            )
            < on (namespace, job, cluster_name, consumergroup, instance) group_left ()
            sum by (namespace, job, cluster_name, consumergroup, instance) (count_over_time(kafka_consumergroup_status[5m]))
          )

      # The counter shows a loss that came and went between two scrapes. A lagwatch that starts in the middle of a loss
      # takes the topic for one that the group left long ago, which must not end the alert on its first day.
      - record: consumergroup_topic:data_lost:alerting
        expr: |
          max by (namespace, job, cluster_name, consumergroup, topic) (
            (
              kafka_consumergroup_lost_offsets > 0
              or consumergroup_topic:missed_offsets:lately{reason="deleted"}
            )
            unless ignoring (reason) kafka_consumergroup_topic_ignored
            or kafka_consumergroup_lost_offsets and kafka_consumergroup_topic_left
              and on (namespace, job, cluster_name, consumergroup, topic)
              ALERTS_FOR_STATE{alertname="LagwatchDataLost"} > time() - 24 * 3600
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
          and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:in_use

      - alert: LagwatchDataLost
        expr: |
          topk by (namespace, job, cluster_name, consumergroup, topic) (1, consumergroup_topic:data_lost:alerting)
            + on (namespace, job, cluster_name, consumergroup, topic) group_right (team) consumergroup_topic:alert_labels:remembered
          or on (namespace, job, cluster_name, consumergroup, topic) consumergroup_topic:data_lost:alerting
        keep_firing_for: 25m
        labels:
          severity: critical
        annotations:
          summary: Kafka deleted records before a consumer group read them.
          description: '{{ $labels.consumergroup }} missed about {{ $value | printf "%.0f" }} offsets of {{ $labels.topic }}.'
          # Not in labels, where a new diagnosis would end the alert and start another. The alerts below share this.
          diagnosis: &diagnosis >-
            {{ range printf "consumergroup:kafka_consumergroup_diagnosis_info:best{namespace=%q, job=%q, cluster_name=%q, consumergroup=%q}"
            $labels.namespace $labels.job $labels.cluster_name $labels.consumergroup | query -}}
            {{ .Labels.cause }}
            {{- with .Labels.topic }}, topic {{ . }}{{ end }}
            {{- with .Labels.partition }}, partition {{ . }}{{ end }}
            {{- with .Labels.client_id }}, client {{ . }}{{ end }}
            {{- with .Labels.client_host }}, host {{ . }}{{ end }}
            {{- else }}undetermined{{ end }}
          runbook_url: docs/alerts.md#lagwatchdatalost

      # Over half of the retention must be used up, or any backlog on a short-lived topic would page. A group
      # that is catching up, such as a new one that reads a topic from its start, is getting away.
      - record: consumergroup_topic:data_loss_near:alerting
        expr: |
          min by (namespace, job, cluster_name, consumergroup, topic) (
            (kafka_consumergroup_retention_headroom_seconds < 6 * 3600) < kafka_consumergroup_lag_seconds
            unless kafka_consumergroup_topic_ignored
            unless kafka_consumergroup_catchup_seconds
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
          and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:in_use
          or on (namespace, job, cluster_name, consumergroup, topic)
          alert:lagwatch:held{alertname="LagwatchDataLossNear"}

      - alert: LagwatchDataLossNear
        expr: |
          topk by (namespace, job, cluster_name, consumergroup, topic) (1, consumergroup_topic:data_loss_near:alerting)
            + on (namespace, job, cluster_name, consumergroup, topic) group_right (team) consumergroup_topic:alert_labels:remembered
          or on (namespace, job, cluster_name, consumergroup, topic) consumergroup_topic:data_loss_near:alerting
        for: 2m
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: Retention will soon delete records that a consumer group has not read.
          description: >-
            Records of {{ $labels.topic }} that {{ $labels.consumergroup }} has not read can be deleted
            {{ if ge $value 0.0 }}in {{ $value | humanizeDuration }}{{ else }}soon{{ end }}.
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchdatalossnear

      # A lagwatch that starts beside a stopped service does not know that it is one, and takes a reset of its
      # offsets for the run of a quick job. The second half covers that.
      - record: consumergroup_topic:offsets_skipped:alerting
        expr: |
          max by (namespace, job, cluster_name, consumergroup, topic) (
            consumergroup_topic:missed_offsets:lately{reason="skipped"}
              unless ignoring (reason) kafka_consumergroup_topic_ignored
            or kafka_consumergroup_last_progress_timestamp_seconds > time() - 90
              and on (namespace, job, cluster_name, consumergroup) (
                consumergroup:pause_seconds:ended and consumergroup:rank:active == 2 unless consumergroup:usual_pause_seconds:remembered > 0
              )
              and on (namespace, job, cluster_name, consumergroup) consumergroup:kafka_consumergroup_info:max{protocol=~"classic|consumer"}
              unless on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_idle_members
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
          and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:in_use

      - alert: LagwatchOffsetsSkipped
        expr: |
          topk by (namespace, job, cluster_name, consumergroup, topic) (1, consumergroup_topic:offsets_skipped:alerting)
            + on (namespace, job, cluster_name, consumergroup, topic) group_right (team) consumergroup_topic:alert_labels:remembered
          or on (namespace, job, cluster_name, consumergroup, topic) consumergroup_topic:offsets_skipped:alerting
        keep_firing_for: 25m
        labels:
          severity: warning
        annotations:
          summary: A consumer group's commit jumped over records.
          description: '{{ $labels.consumergroup }} very probably skipped records of {{ $labels.topic }}.'
          runbook_url: docs/alerts.md#lagwatchoffsetsskipped

      # From here to LagwatchCrashLoop there is no `for`: the group's own threshold has been waited out.
      - alert: LagwatchGroupMissing
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:kafka_consumergroup_status:worst{status="missing"}
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active >= 1
            or on (namespace, job, cluster_name, consumergroup) alert:lagwatch:held{alertname="LagwatchGroupMissing"}
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        labels:
          severity: critical
        annotations:
          summary: A consumer group that should exist does not.
          description: 'Kafka has neither members nor commits for {{ $labels.consumergroup }}.'
          runbook_url: docs/alerts.md#lagwatchgroupmissing

      - alert: LagwatchConsumerStopped
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:standstill_seconds:overdue{status="stopped"}
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active == 2
            or on (namespace, job, cluster_name, consumergroup)
            alert:lagwatch:held{alertname="LagwatchConsumerStopped", severity="critical"}
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A consumer group has a backlog and nobody to read it.
          description: '{{ $labels.consumergroup }} has unread records on partitions that no member owns.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerstopped

      - alert: LagwatchConsumerStopped
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            (
              consumergroup:standstill_seconds:overdue{status="stopped"}
              unless consumergroup:standstill_seconds:overdue < on (namespace, job, cluster_name, consumergroup) group_left ()
              1.5 * consumergroup:last_pause_seconds:remembered
              or on (namespace, job, cluster_name, consumergroup)
              alert:lagwatch:held{alertname="LagwatchConsumerStopped", severity="warning"}
            )
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active == 1
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: A consumer group has stopped, and may be a job in its first pause.
          description: '{{ $labels.consumergroup }} has unread records on partitions that no member owns.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerstopped

      - alert: LagwatchConsumerStalled
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:standstill_seconds:overdue{status="stalled"}
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active == 2
            unless on (namespace, job, cluster_name, consumergroup)
              (consumergroup:standstill_seconds:overdue{status="stopped"} or alert:lagwatch:held{status="stopped"})
            or on (namespace, job, cluster_name, consumergroup)
            alert:lagwatch:held{alertname="LagwatchConsumerStalled", severity="critical"}
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A consumer group is running, but makes no progress.
          description: '{{ $labels.consumergroup }} has unread records on some partition where its commit gets no further.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerstalled

      - alert: LagwatchConsumerStalled
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            (
              consumergroup:standstill_seconds:overdue{status="stalled"}
              unless consumergroup:standstill_seconds:overdue < on (namespace, job, cluster_name, consumergroup) group_left ()
              1.5 * consumergroup:last_pause_seconds:remembered
              or on (namespace, job, cluster_name, consumergroup)
              alert:lagwatch:held{alertname="LagwatchConsumerStalled", severity="warning"}
            )
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active < 2
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: A consumer group makes no progress, and may be one that commits rarely.
          description: '{{ $labels.consumergroup }} has unread records on some partition where its commit gets no further.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerstalled

      - alert: LagwatchConsumerBlocked
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:kafka_consumergroup_status:worst{status="blocked"}
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:in_use
            or on (namespace, job, cluster_name, consumergroup) alert:lagwatch:held{alertname="LagwatchConsumerBlocked"}
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A producer's transaction does not end, and holds a consumer group up.
          description: '{{ $labels.consumergroup }} cannot read past a transaction that has been open for too long.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerblocked

      - alert: LagwatchRebalanceStuck
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:kafka_consumergroup_status:worst{status="rebalancing"}
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:in_use
            or on (namespace, job, cluster_name, consumergroup) (
              consumergroup:standstill_seconds:overdue{status="rebalancing"}
              and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active == 2
            )
            or on (namespace, job, cluster_name, consumergroup) alert:lagwatch:held{alertname="LagwatchRebalanceStuck"}
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: A consumer group's rebalance does not end.
          description: '{{ $labels.consumergroup }} has been rebalancing, or not ready, for longer than its stall-after.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchrebalancestuck

      # Between its tries such a group has nothing waiting, so a lagwatch that has just started calls it `ok`.
      - alert: LagwatchCrashLoop
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            max by (namespace, job, cluster_name, consumergroup) (kafka_consumergroup_failed_starts)
            * on (namespace, job, cluster_name, consumergroup) group_left (team)
            consumergroup:kafka_consumergroup_info:max
            or on (namespace, job, cluster_name, consumergroup) (
              max without (alertstate) (ALERTS{alertname="LagwatchCrashLoop", alertstate="firing"})
              and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active == 0
              unless on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_lag_max
            )
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: A consumer group keeps starting, and has never committed.
          description: 'The members of {{ $labels.consumergroup }} come and go without a commit.'
          runbook_url: docs/alerts.md#lagwatchcrashloop

      - alert: LagwatchConsumerFallingBehind
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:kafka_consumergroup_status:worst{status="falling_behind"}
            and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:in_use
            or on (namespace, job, cluster_name, consumergroup) alert:lagwatch:held{alertname="LagwatchConsumerFallingBehind"}
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        for: 5m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: A consumer group does not keep up.
          description: '{{ $labels.consumergroup }} reads more slowly than producers write, or is past its behind-after.'
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerfallingbehind

      # A job is not late for the length of its pause, and a group that stands still has its own alert.
      - record: consumergroup_topic:late:alerting
        expr: |
          max by (namespace, job, cluster_name, consumergroup, topic) (
            kafka_consumergroup_late_seconds
            unless kafka_consumergroup_late_seconds < on (namespace, job, cluster_name, consumergroup) group_left ()
            1.5 * consumergroup:usual_pause_seconds:remembered
          )
          * on (namespace, job, cluster_name, consumergroup) group_left (team)
          consumergroup:kafka_consumergroup_info:max
          and on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active == 2
          unless on (namespace, job, cluster_name, consumergroup) consumergroup:standstill_seconds:overdue
          or on (namespace, job, cluster_name, consumergroup, topic)
          alert:lagwatch:held{alertname="LagwatchConsumerLate"}

      - alert: LagwatchConsumerLate
        expr: |
          topk by (namespace, job, cluster_name, consumergroup, topic) (1, consumergroup_topic:late:alerting)
            + on (namespace, job, cluster_name, consumergroup, topic) group_right (team) consumergroup_topic:alert_labels:remembered
          or on (namespace, job, cluster_name, consumergroup, topic) consumergroup_topic:late:alerting
        for: 5m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: Records wait a long time for a consumer group.
          description: >-
            {{ $labels.consumergroup }} is {{ if ge $value 0.0 }}{{ $value | humanizeDuration }}{{ else }}far{{ end }}
            behind on {{ $labels.topic }}.
          diagnosis: *diagnosis
          runbook_url: docs/alerts.md#lagwatchconsumerlate

      # A rolling deployment rebalances just as often, but ends. So does a job, but it is empty in between.
      - alert: LagwatchRebalanceStorm
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:kafka_consumergroup_rebalances:increase5m >= 2
            unless on (namespace, job, cluster_name, consumergroup) last_over_time(kafka_consumergroup_state{state="empty"}[5m])
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        for: 20m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: A consumer group keeps rebalancing.
          description: >-
            {{ $labels.consumergroup }} rebalanced {{ $value | printf "%.0f" }} times in the last 5 minutes.
          runbook_url: docs/alerts.md#lagwatchrebalancestorm

      # When the whole cluster is out of reach, LagwatchStale says so once.
      - alert: LagwatchLagUnknown
        expr: |
          topk by (namespace, job, cluster_name, consumergroup) (1,
            consumergroup:kafka_consumergroup_status:worst{status="unknown"}
            and on (namespace, job, cluster_name, consumergroup) kafka_consumergroup_unmeasured
            and on (namespace, job, cluster_name) lagwatch_up == 1
          )
          + on (namespace, job, cluster_name, consumergroup) group_right (status, team) consumergroup:alert_labels:remembered
        for: 15m
        keep_firing_for: 15m
        labels:
          severity: warning
        annotations:
          summary: A consumer group's lag cannot be measured.
          description: 'No replica of lagwatch can judge {{ $labels.consumergroup }}, so its other alerts may stay silent.'
          runbook_url: docs/alerts.md#lagwatchlagunknown

      - alert: LagwatchInactiveGroups
        expr: |
          count by (namespace, job, cluster_name) (
            consumergroup:kafka_consumergroup_status:worst{status=~"inactive|stopped|data_loss"}
            unless on (namespace, job, cluster_name, consumergroup) consumergroup:rank:active >= 1
          )
        for: 1h
        keep_firing_for: 1h
        labels:
          severity: info
        annotations:
          summary: Some consumer groups have unread records, and nobody seems to run them.
          description: '{{ $value }} of the groups of {{ $labels.job }} look abandoned, and will page nobody.'
          runbook_url: docs/alerts.md#lagwatchinactivegroups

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
