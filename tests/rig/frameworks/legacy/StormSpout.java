import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.kafka.KafkaSpout;
import org.apache.storm.kafka.SpoutConfig;
import org.apache.storm.kafka.ZkHosts;
import org.apache.storm.metric.api.IMetric;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;

/** ZOOKEEPER ROOT ID TOPIC: runs storm-kafka's spout as a worker would, and acknowledges every tuple. */
@SuppressWarnings("deprecation")
public final class StormSpout {
  public static void main(String[] args) throws Exception {
    var settings = new SpoutConfig(new ZkHosts(args[0]), args[3], args[1], args[2]);
    settings.zkServers = List.of(args[0].split(":")[0]);
    settings.zkPort = Integer.parseInt(args[0].split(":")[1]);
    settings.stateUpdateIntervalMs = 200;
    Map<String, Object> topology = new HashMap<>(Map.of(
        Config.TOPOLOGY_NAME, "shop",
        Config.STORM_ZOOKEEPER_SESSION_TIMEOUT, 20_000,
        Config.STORM_ZOOKEEPER_CONNECTION_TIMEOUT, 20_000,
        Config.STORM_ZOOKEEPER_RETRY_TIMES, 5,
        Config.STORM_ZOOKEEPER_RETRY_INTERVAL, 1000));
    var context = new TopologyContext(null, topology, Map.of(1, "spout"), Map.of("spout", List.of(1)), null,
        "shop-1", null, null, 1, null, null, null, null, null, null, null) {
      @Override public <T extends IMetric> T registerMetric(String name, T metric, int seconds) { return metric; }
    };
    var emitted = new ArrayDeque<Object>();
    var spout = new KafkaSpout(settings);
    spout.open(topology, context, new SpoutOutputCollector(null) {
      @Override public List<Integer> emit(String stream, List<Object> tuple, Object id) {
        emitted.add(id);
        return List.of();
      }
    });
    while (true) {
      spout.nextTuple();
      if (emitted.isEmpty()) Thread.sleep(20);
      while (!emitted.isEmpty()) spout.ack(emitted.poll());
    }
  }
}
