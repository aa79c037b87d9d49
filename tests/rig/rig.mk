# Targets that need a real Kafka.
