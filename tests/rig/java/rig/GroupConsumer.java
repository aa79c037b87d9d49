package rig;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer on its own thread. KafkaConsumer is not thread-safe, so commands run between polls. */
final class GroupConsumer implements Actor, ConsumerRebalanceListener {
  private static final Duration POLL = Duration.ofMillis(100);

  private final BlockingQueue<Runnable> commands = new LinkedBlockingQueue<>();
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final double commitEverySeconds; // Infinite: only when told.
  private double rate; // Records a second; 0: no limit.
  private boolean paused;
  private boolean hung;
  private boolean closed;
  private long consumed;
  private int assignments;
  private String lastError = "";
  private long lastCommitNanos = System.nanoTime();
  private Map<TopicPartition, OffsetAndMetadata> lastCommit = Map.of();

  GroupConsumer(Request request) {
    commitEverySeconds = request.has("commit_every") ? request.number("commit_every") : Double.POSITIVE_INFINITY;
    rate = request.number("rate");
    paused = request.flag("paused");
    consumer = new KafkaConsumer<>(request.properties(Map.of()), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    if (request.has("assign")) {
      consumer.assign(request.partitions("assign"));
      onPartitionsAssigned(consumer.assignment());
    } else {
      consumer.subscribe(request.texts("topics"), this);
    }
    new Thread(this::run).start();
  }

  static Map<TopicPartition, OffsetAndMetadata> offsets(Request request) {
    String metadata = request.has("metadata") ? request.text("metadata") : "";
    return request.byPartition("offsets", offset -> new OffsetAndMetadata(offset.asLong(), metadata));
  }

  @Override
  public Object handle(String command, Request request) throws Exception {
    return betweenPolls(() -> obey(command, request));
  }

  @Override
  public void close(Request request) throws Exception {
    var membership = request.flag("crash") ? GroupMembershipOperation.REMAIN_IN_GROUP : GroupMembershipOperation.DEFAULT;
    betweenPolls(
        () -> {
          closed = true;
          consumer.close(CloseOptions.groupMembershipOperation(membership).withTimeout(Duration.ofSeconds(10)));
          return null;
        });
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    assignments++;
    if (paused) consumer.pause(partitions);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

  private Object betweenPolls(Callable<Object> action) throws Exception {
    var task = new FutureTask<>(action);
    commands.add(task);
    return task.get();
  }

  private Object obey(String command, Request request) throws Exception {
    switch (command) {
      case "status" -> {
        return status();
      }
      case "pause" -> {
        paused = true;
        consumer.pause(consumer.assignment());
      }
      case "resume" -> {
        paused = hung = false;
        consumer.resume(consumer.assignment());
      }
      case "hang" -> hung = true;
      case "set_rate" -> rate = request.number("rate");
      case "subscribe" -> consumer.subscribe(request.texts("topics"), this);
      case "rebalance" -> consumer.enforceRebalance();
      case "commit" -> consumer.commitSync(request.has("offsets") ? offsets(request) : positions());
      default -> Actor.super.handle(command, request);
    }
    return null;
  }

  private Map<String, Object> status() {
    return Map.of(
        "assignment", consumer.assignment().stream().map(p -> List.of(p.topic(), p.partition())).toList(),
        "assignments", assignments,
        "consumed", consumed,
        "generation", consumer.groupMetadata().generationId(),
        "member_id", consumer.groupMetadata().memberId(),
        "last_error", lastError);
  }

  private void run() {
    try {
      while (!closed) {
        long restNanos = hung ? POLL.toNanos() : work();
        long until = System.nanoTime() + restNanos;
        for (Runnable command;
            !closed && (command = commands.poll(until - System.nanoTime(), TimeUnit.NANOSECONDS)) != null; ) {
          command.run();
        }
      }
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
    }
  }

  /** Polls once and commits if that is due. Returns how long to rest. */
  private long work() {
    try {
      int count = consumer.poll(POLL).count();
      consumed += count;
      if (!paused && (System.nanoTime() - lastCommitNanos) / 1e9 >= commitEverySeconds) commitIfMoved();
      return rate > 0 ? (long) (count / rate * 1e9) : 0;
    } catch (KafkaException failure) {
      // Rebalances and broker faults fail a commit now and then; a real application goes on too.
      lastError = failure.toString();
      return POLL.toNanos();
    }
  }

  private void commitIfMoved() {
    var positions = positions();
    if (positions.equals(lastCommit)) return;
    consumer.commitSync(positions, Duration.ofSeconds(5));
    lastCommit = positions;
    lastCommitNanos = System.nanoTime();
  }

  private Map<TopicPartition, OffsetAndMetadata> positions() {
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    for (TopicPartition partition : consumer.assignment()) {
      try {
        positions.put(partition, new OffsetAndMetadata(consumer.position(partition, POLL)));
      } catch (TimeoutException notKnownYet) {
        // The next round commits it.
      }
    }
    return positions;
  }
}
