package rig;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.apache.kafka.connect.runtime.Connect;

/** A distributed Kafka Connect worker. Connectors are added through its REST interface. */
final class ConnectWorker implements Actor {
  private final Connect<?> connect;

  ConnectWorker(Request request) {
    Map<String, String> properties = new HashMap<>();
    request.properties(Map.of()).forEach((key, value) -> properties.put(key, value.toString()));
    connect = new ConnectDistributed().startConnect(properties);
  }

  @Override
  public void close(Request request) {
    connect.stop();
  }
}
