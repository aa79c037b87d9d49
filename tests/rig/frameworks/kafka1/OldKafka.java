import java.io.File;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaServerStartable;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * DIRECTORY ZOOKEEPER_PORT BROKER_PORT: Kafka 1.0 with its ZooKeeper and its own clients, as the
 * driver's need 2.1. The topic `orders` gets 50 records that are an hour old. `billing` commits 8 and
 * keeps a member; `shipping` commits 43. Then it prints "ready".
 */
public final class OldKafka {
  private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

  public static void main(String[] args) throws Exception {
    File data = new File(args[0], "zookeeper");
    ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[1])), 10)
        .startup(new ZooKeeperServer(data, data, 3000));
    String address = "127.0.0.1:" + args[2];
    var broker = new Properties();
    broker.putAll(Map.of(
        "zookeeper.connect", "127.0.0.1:" + args[1],
        "zookeeper.session.timeout.ms", "60000",
        "listeners", "PLAINTEXT://" + address,
        "log.dirs", new File(args[0], "kafka").getPath(),
        "log.cleaner.enable", "false",
        "offsets.topic.num.partitions", "3",
        "offsets.topic.replication.factor", "1",
        "group.initial.rebalance.delay.ms", "0"));
    KafkaServerStartable.fromProps(broker).startup();

    Map<String, Object> settings = Map.of("bootstrap.servers", address, "retries", 100, "acks", "all");
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      long stamp = System.currentTimeMillis() - 3_600_000;
      for (int i = 0; i < 50; i++) producer.send(new ProducerRecord<>(ORDERS.topic(), 0, stamp, "key", "x")).get();
    }
    try (var shipping = consumer(address, "shipping")) {
      shipping.commitSync(Map.of(ORDERS, new OffsetAndMetadata(43)));
    }
    var billing = consumer(address, "billing");
    billing.subscribe(List.of(ORDERS.topic()));
    while (billing.assignment().isEmpty()) billing.poll(100);
    billing.commitSync(Map.of(ORDERS, new OffsetAndMetadata(8)));
    System.out.println("ready");
    while (true) billing.poll(1000);
  }

  private static KafkaConsumer<String, String> consumer(String address, String group) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", address, "group.id", group, "enable.auto.commit", false, "session.timeout.ms", 60_000);
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }
}
