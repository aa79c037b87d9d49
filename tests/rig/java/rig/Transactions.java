package rig;

import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;

/** A transactional producer. Its first write opens a transaction, which stays open until told. */
final class Transactions implements Actor {
  private final KafkaProducer<String, String> producer;
  private boolean open;

  Transactions(Request request) {
    producer = Producing.producer(request);
    producer.initTransactions();
  }

  @Override
  @SuppressWarnings("removal") // Offsets for a group without members need a hand-made ConsumerGroupMetadata.
  public synchronized Object handle(String command, Request request) throws Exception {
    if (!open) producer.beginTransaction();
    open = !command.equals("commit") && !command.equals("abort");
    switch (command) {
      case "produce" -> Producing.send(producer, request);
      case "send_offsets" ->
          producer.sendOffsetsToTransaction(GroupConsumer.offsets(request), new ConsumerGroupMetadata(request.text("group")));
      case "commit" -> producer.commitTransaction();
      case "abort" -> producer.abortTransaction();
      default -> Actor.super.handle(command, request);
    }
    return null;
  }

  @Override
  public synchronized void close(Request request) {
    try (producer) {
      if (open) producer.abortTransaction();
    }
  }
}
