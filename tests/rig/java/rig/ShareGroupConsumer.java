package rig;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A member of a share group. It accepts every record but the one that it is told to fail on. */
final class ShareGroupConsumer implements Actor {
  private static final int RELEASES = 2; // Kafka gives a record up after five deliveries.

  private final Thread thread;
  private volatile double rate; // Records a second; 0: no limit.
  private volatile long poison;
  private volatile boolean hanging;
  private volatile boolean closed;

  ShareGroupConsumer(Request request) {
    rate = request.number("rate");
    poison = request.has("poison") ? request.integer("poison") : -1;
    var properties = request.properties(Map.of("share.acknowledgement.mode", "explicit"));
    var consumer = new KafkaShareConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    thread =
        Thread.ofPlatform()
            .start(
                () -> {
                  try (consumer) {
                    consumer.subscribe(request.texts("topics"));
                    while (!closed) work(consumer);
                  } catch (InterruptedException failure) {
                    throw new IllegalStateException(failure);
                  }
                });
  }

  private void work(KafkaShareConsumer<byte[], byte[]> consumer) throws InterruptedException {
    for (var record : consumer.poll(Duration.ofMillis(200))) {
      while (hanging && !closed) Thread.sleep(50);
      if (rate > 0) Thread.sleep((long) (1000 / rate));
      consumer.acknowledge(record, outcome(record));
    }
    consumer.commitSync();
  }

  private AcknowledgeType outcome(ConsumerRecord<?, ?> record) throws InterruptedException {
    if (record.offset() != poison) return AcknowledgeType.ACCEPT;
    Thread.sleep(200);
    return record.deliveryCount().orElseThrow() <= RELEASES ? AcknowledgeType.RELEASE : AcknowledgeType.RENEW;
  }

  @Override
  public Object handle(String command, Request request) throws Exception {
    switch (command) {
      case "hang" -> hanging = true;
      case "recover" -> {
        hanging = false;
        poison = -1;
        rate = 0;
      }
      default -> Actor.super.handle(command, request);
    }
    return null;
  }

  @Override
  public void close(Request request) throws InterruptedException {
    closed = true;
    thread.join();
  }
}
