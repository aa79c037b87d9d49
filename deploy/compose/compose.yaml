# Kafka with one healthy and one abandoned consumer group, lagwatch, Prometheus and Grafana. For a look, not for
# production: nothing has a password, so the ports are open to this machine only.
#
#   docker compose --file deploy/compose/compose.yaml up --build
name: lagwatch

services:
  kafka:
    image: &kafka apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_NUM_PARTITIONS: 3
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 10s
      retries: 12

  shop:
    image: *kafka
    init: true
    depends_on:
      kafka:
        condition: service_healthy
    working_dir: /opt/kafka/bin
    command:
      - bash
      - -c
      - |
        ./kafka-verifiable-producer.sh --bootstrap-server kafka:9092 --topic orders --throughput 20 >/dev/null &
        consume() { ./kafka-console-consumer.sh --bootstrap-server kafka:9092 --topic orders "$$@" >/dev/null; }
        consume --group invoice-export --from-beginning --max-messages 10
        consume --group checkout

  lagwatch:
    build: ../..
    image: lagwatch
    pull_policy: build
    command: [--kafka.server=kafka:9092, --metrics.detail=full]
    read_only: true
    cap_drop: [ALL]
    ports: ["127.0.0.1:9308:9308"]

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ../prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/rules.yml:/etc/prometheus/rules.yml:ro
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
    volumes:
      - ./grafana-datasource.yml:/etc/grafana/provisioning/datasources/lagwatch.yml:ro
      - ./grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/lagwatch.yml:ro
      - ../../dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
