# Everything about the connection comes from the file that Kafka's own tools use.
kafka:
  properties:
    existingSecret: kafka-client
