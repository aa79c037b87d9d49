# kubectl patch kafka NAME --type=merge --patch-file=deploy/strimzi/kafka-patch.yaml
spec:
  kafkaExporter:
    # Built from the Dockerfile beside this file.
    image: registry.example/lagwatch-strimzi:0.2.0
    groupRegex: .*
    topicRegex: .*
    template:
      container:
        # Any other option of lagwatch goes in as a variable.
        env:
          - name: LAGWATCH_STATUS_STALL_AFTER
            value: 5m
