package rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes batches of records. */
final class Producing {
  static KafkaProducer<String, String> producer(Request request) {
    return new KafkaProducer<>(
        request.properties(Map.of("linger.ms", "2", "max.in.flight.requests.per.connection", "1")),
        new StringSerializer(),
        new StringSerializer());
  }

  /** A producer of its own each time: a lasting one would ask for deleted topics, and so create them. */
  static Object once(Request request) throws Exception {
    try (var producer = producer(request)) {
      return send(producer, request);
    }
  }

  /** Writes "count" records to each of "partitions" and waits until all are in the log. */
  static Object send(KafkaProducer<String, String> producer, Request request) throws Exception {
    List<Long> timestamps = request.list("timestamps", JsonNode::asLong);
    List<String> keys = request.texts("keys");
    String value = "x".repeat(request.integer("size"));
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (var partition : request.partitions("partitions")) {
      for (int i = 0; i < request.integer("count"); i++) {
        String key = keys.isEmpty() ? null : keys.get(i);
        Long stamp = timestamps.isEmpty() ? null : timestamps.get(i);
        sent.add(
            producer.send(
                new ProducerRecord<>(partition.topic(), partition.partition(), key, value) {
                  // The constructor refuses -1, which the protocol allows.
                  @Override
                  public Long timestamp() {
                    return stamp;
                  }
                }));
      }
    }
    producer.flush();
    for (var record : sent) record.get();
    return null;
  }
}
