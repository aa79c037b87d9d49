# Sends each group's alerts to its team. Needs Alertmanager 0.28, and lagwatch.tmpl beside this file.
# The label comes from lagwatch's configuration:
#
#   [[group]]
#   match = "^payments-"
#   labels = { team = "payments" }

templates: [lagwatch.tmpl]

route:
  # Groups without a team, and lagwatch's own alerts.
  receiver: platform
  # One message for a consumer group, whatever is wrong with it.
  group_by: [namespace, job, cluster_name, consumergroup]
  group_wait: 30s
  routes:
    # The digest of abandoned groups wakes nobody.
    - matchers: [severity="info"]
      repeat_interval: 4d
    - matchers: [team="payments"]
      receiver: payments
    - matchers: [team="search"]
      receiver: search
    # For groups that may stop or lag: experiments, console consumers.
    - matchers: [team="nobody"]
      receiver: discard

inhibit_rules:
  # A group that has stopped is also late, and the first alert says it all.
  - source_matchers: ['alertname=~"LagwatchConsumerStopped|LagwatchConsumerStalled|LagwatchConsumerBlocked|LagwatchRebalanceStuck"']
    target_matchers: ['alertname=~"LagwatchConsumerLate|LagwatchConsumerFallingBehind"']
    equal: [namespace, job, cluster_name, consumergroup]

# Each file holds a webhook's URL, which is a secret.
receivers:
  - name: platform
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/platform
        send_resolved: true
        title: '{{ template "lagwatch.title" . }}'
        text: '{{ template "lagwatch.slack.text" . }}'
        fallback: '{{ template "lagwatch.title" . }}'
        # Not `text`, where a group's name would be read as markup.
        mrkdwn_in: [pretext]
  - name: payments
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/payments
        send_resolved: true
        title: '{{ template "lagwatch.title" . }}'
        text: '{{ template "lagwatch.slack.text" . }}'
        fallback: '{{ template "lagwatch.title" . }}'
        mrkdwn_in: [pretext]
  - name: search
    msteamsv2_configs:
      - webhook_url_file: /etc/alertmanager/secrets/search
        send_resolved: true
        title: '{{ template "lagwatch.title" . }}'
        text: '{{ template "lagwatch.teams.text" . }}'
  - name: discard
