package rig;

import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Writes to one topic and commits for many groups, and keeps books on it. Ends and commits only rise,
 * so whatever befalls the brokers, each lies between what was acknowledged and what was attempted.
 */
final class Ledger implements Actor {
  private static final long TICK_MS = 300;

  private static final class Account {
    long[] acknowledged;
    long[] attempted;
    boolean waiting;

    Account(int partitions) {
      acknowledged = new long[partitions];
      attempted = new long[partitions];
    }

    List<long[]> bounds() {
      return List.of(acknowledged.clone(), attempted.clone());
    }
  }

  // Every account is touched on this thread alone.
  private final ScheduledExecutorService clerk = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random(1);
  private final KafkaProducer<String, String> producer;
  private final Admin admin;
  private final List<TopicPartition> partitions;
  private final List<String> busy;
  private final List<String> quiet;
  private final Account ends;
  private final Map<String, Account> commits = new HashMap<>();
  private final Future<?> ticking;

  Ledger(Request request) {
    producer = Producing.producer(request);
    admin = Admin.create(request.properties(Map.of()));
    partitions = request.partitions("partitions");
    busy = request.texts("busy");
    quiet = request.texts("quiet");
    ends = new Account(partitions.size());
    for (var groups : List.of(busy, quiet)) groups.forEach(group -> commits.put(group, new Account(partitions.size())));
    ticking = clerk.scheduleWithFixedDelay(this::tick, 0, TICK_MS, TimeUnit.MILLISECONDS);
  }

  private void tick() {
    for (TopicPartition partition : partitions) {
      int index = partition.partition();
      ends.attempted[index]++;
      producer.send(new ProducerRecord<>(partition.topic(), index, null, "x"), (written, failure) -> {
        if (failure == null) clerk.execute(() -> ends.acknowledged[index] = written.offset() + 1);
      });
    }
    busy.forEach(this::commit);
    commit(quiet.get(random.nextInt(quiet.size())));
  }

  private void commit(String group) {
    Account account = commits.get(group);
    if (account.waiting) return; // Two at once could overtake each other.
    account.waiting = true;
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (TopicPartition partition : partitions) {
      int index = partition.partition();
      account.attempted[index] = Math.max(account.attempted[index], ends.acknowledged[index] - random.nextInt(3));
      offsets.put(partition, new OffsetAndMetadata(account.attempted[index]));
    }
    admin.alterConsumerGroupOffsets(group, offsets).all().whenComplete((none, failure) -> clerk.execute(() -> {
      if (failure == null) account.acknowledged = account.attempted.clone();
      account.waiting = false;
    }));
  }

  @Override
  public Object handle(String command, Request request) throws Exception {
    if (!command.equals("books")) return Actor.super.handle(command, request);
    if (ticking.isDone()) ticking.get(); // Throws what stopped it.
    return clerk.submit(() -> {
      Map<String, Object> groups = new HashMap<>();
      commits.forEach((group, account) -> groups.put(group, account.bounds()));
      return Map.of("ends", ends.bounds(), "commits", groups);
    }).get();
  }

  @Override
  public void close(Request request) {
    ticking.cancel(false);
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    clerk.shutdownNow();
  }
}
