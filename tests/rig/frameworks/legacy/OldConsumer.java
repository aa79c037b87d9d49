import java.util.Map;
import java.util.Properties;
import kafka.consumer.Consumer;
import kafka.consumer.ConsumerConfig;

/** ZOOKEEPER GROUP TOPIC: Kafka's high-level consumer of before 2.0, with offsets in ZooKeeper. */
@SuppressWarnings("deprecation")
public final class OldConsumer {
  public static void main(String[] args) {
    var properties = new Properties();
    properties.putAll(Map.of(
        "zookeeper.connect", args[0],
        "zookeeper.session.timeout.ms", "4000",
        "zookeeper.connection.timeout.ms", "60000",
        "group.id", args[1],
        "auto.offset.reset", "smallest",
        "auto.commit.interval.ms", "200"));
    var connector = Consumer.createJavaConsumerConnector(new ConsumerConfig(properties));
    var records = connector.createMessageStreams(Map.of(args[2], 1)).get(args[2]).get(0).iterator();
    while (records.hasNext()) records.next();
  }
}
