package rig;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A member of a share group that accepts every record. */
final class ShareGroupConsumer implements Actor {
  private final Thread thread;
  private volatile boolean closed;

  ShareGroupConsumer(Request request) {
    var consumer =
        new KafkaShareConsumer<>(request.properties(Map.of()), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    thread =
        Thread.ofPlatform()
            .start(
                () -> {
                  try (consumer) {
                    consumer.subscribe(request.texts("topics"));
                    while (!closed) consumer.poll(Duration.ofMillis(200));
                  }
                });
  }

  @Override
  public void close(Request request) throws InterruptedException {
    closed = true;
    thread.join();
  }
}
