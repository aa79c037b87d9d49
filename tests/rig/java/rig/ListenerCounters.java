package rig;

import com.yammer.metrics.core.Meter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.Queue;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;

/**
 * Runs inside a broker. Tells whoever connects to the port `rig.counters.port` the broker's own count
 * of requests, bytes in and bytes out on the listeners that the rig itself does not use, and then
 * of consumers' fetches on any listener.
 */
public final class ListenerCounters implements MetricsReporter {
  // To Kafka's selector, whatever arrives is a response.
  private static final List<String> COUNTERS = List.of("response-total", "incoming-byte-total", "outgoing-byte-total");
  private static final List<String> OWN_LISTENERS = List.of("INTERNAL", "CONTROLLER");
  // Static, since a node that is both broker and controller makes two reporters.
  private static final Queue<KafkaMetric> METRICS = new ConcurrentLinkedQueue<>();
  private static Thread server;

  @Override
  public void configure(Map<String, ?> settings) {
    synchronized (COUNTERS) {
      int port = Integer.parseInt(settings.get("rig.counters.port").toString());
      if (server == null) (server = new Thread(() -> serve(port))).start();
    }
  }

  private static void serve(int port) {
    try (var listener = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      while (true) {
        try (Socket client = listener.accept()) {
          for (String counter : COUNTERS) client.getOutputStream().write((total(counter) + "\n").getBytes(StandardCharsets.UTF_8));
          client.getOutputStream().write((fetches() + "\n").getBytes(StandardCharsets.UTF_8));
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static long fetches() {
    return KafkaYammerMetrics.defaultRegistry().allMetrics().entrySet().stream()
        .filter(metric -> metric.getKey().getMBeanName().contains("name=RequestsPerSec,request=FetchConsumer"))
        .mapToLong(metric -> ((Meter) metric.getValue()).count())
        .sum();
  }

  private static long total(String counter) {
    return METRICS.stream()
        .filter(metric -> metric.metricName().name().equals(counter))
        .distinct()
        .mapToLong(metric -> ((Number) metric.metricValue()).longValue())
        .sum();
  }

  @Override
  public void init(List<KafkaMetric> metrics) {
    metrics.forEach(this::metricChange);
  }

  @Override
  public void metricChange(KafkaMetric metric) {
    var name = metric.metricName();
    String listener = name.tags().getOrDefault("listener", OWN_LISTENERS.get(0));
    if (name.group().equals("socket-server-metrics") && !OWN_LISTENERS.contains(listener)) METRICS.add(metric);
  }

  @Override
  public void metricRemoval(KafkaMetric metric) {}

  @Override
  public void close() {}
}
