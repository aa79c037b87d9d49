package rig;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Writes records at a steady rate, to each partition in turn. */
final class Traffic implements Actor {
  private static final long TICK_MS = 50;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final KafkaProducer<String, String> producer;
  private final List<TopicPartition> partitions;
  private final String value;
  private volatile double rate;
  private double owed;
  private long sent;

  Traffic(Request request) {
    producer = Producing.producer(request);
    partitions = request.partitions("partitions");
    value = "x".repeat(request.integer("size"));
    rate = request.number("rate");
    timer.scheduleAtFixedRate(this::tick, 0, TICK_MS, TimeUnit.MILLISECONDS);
  }

  private void tick() {
    for (owed += rate * TICK_MS / 1000; owed >= 1; owed--) {
      TopicPartition next = partitions.get((int) (sent++ % partitions.size()));
      producer.send(new ProducerRecord<>(next.topic(), next.partition(), null, value));
    }
  }

  @Override
  public Object handle(String command, Request request) throws Exception {
    if (!command.equals("set_rate")) return Actor.super.handle(command, request);
    rate = request.number("rate");
    return null;
  }

  @Override
  public void close(Request request) throws InterruptedException {
    timer.shutdown();
    timer.awaitTermination(10, TimeUnit.SECONDS);
    producer.close(Duration.ofSeconds(10));
  }
}
