import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** BOOTSTRAP GROUP TOPIC CHECKPOINT_MS: reads committed records, and commits at each checkpoint. */
public final class FlinkJob {
  public static void main(String[] args) throws Exception {
    var configuration = new Configuration();
    for (String key : new String[] {"jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address"}) {
      configuration.setString(key, "127.0.0.1");
    }
    var environment = StreamExecutionEnvironment.createLocalEnvironment(1, configuration);
    environment.enableCheckpointing(Long.parseLong(args[3]));
    KafkaSource<String> source = KafkaSource.<String>builder()
        .setBootstrapServers(args[0])
        .setGroupId(args[1])
        .setTopics(args[2])
        .setStartingOffsets(OffsetsInitializer.earliest())
        .setProperty("isolation.level", "read_committed")
        .setValueOnlyDeserializer(new SimpleStringSchema())
        .build();
    environment.fromSource(source, WatermarkStrategy.noWatermarks(), "kafka").sinkTo(new DiscardingSink<>());
    environment.execute();
  }
}
