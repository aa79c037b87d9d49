# lagwatch as Strimzi's Kafka Exporter. The operator starts a script of its own image, which turns the Kafka
# resource into flags for kafka_exporter. This keeps the image and the script, and replaces that one program.
ARG LAGWATCH_IMAGE=lagwatch
# The image that your brokers run.
ARG STRIMZI_KAFKA_IMAGE

FROM ${LAGWATCH_IMAGE} AS bundle

FROM ${STRIMZI_KAFKA_IMAGE}
COPY --from=bundle /opt/lagwatch /opt/lagwatch
USER root
RUN ln -sf /opt/lagwatch/bin/lagwatch /opt/kafka-exporter/kafka_exporter
USER 1001
