package rig;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads what a partition really holds, outside any group. */
final class Reading {
  /** Returns [[offset, timestamp], ...] from the log's start to its present end. */
  static Object records(Request request) {
    var partition = new TopicPartition(request.text("topic"), request.integer("partition"));
    var properties = request.properties(Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", "10"));
    try (var consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      List<List<Long>> records = new ArrayList<>();
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(100)).forEach(r -> records.add(List.of(r.offset(), r.timestamp())));
      }
      return records;
    }
  }
}
