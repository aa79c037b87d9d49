package rig;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** The smallest sink connector; Kafka does not publish its example connectors as Maven artifacts. */
public final class DiscardingSink extends SinkConnector {
  public static final class Task extends SinkTask {
    @Override public String version() { return "1"; }
    @Override public void start(Map<String, String> config) {}
    @Override public void put(Collection<SinkRecord> records) {}
    @Override public void stop() {}
  }

  @Override public String version() { return "1"; }
  @Override public ConfigDef config() { return new ConfigDef(); }
  @Override public Class<Task> taskClass() { return Task.class; }
  @Override public List<Map<String, String>> taskConfigs(int count) { return Collections.nCopies(count, Map.of()); }
  @Override public void start(Map<String, String> config) {}
  @Override public void stop() {}
}
