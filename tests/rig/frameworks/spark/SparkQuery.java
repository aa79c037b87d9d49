import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * BOOTSTRAP CHECKPOINT continuous TOPIC, or BOOTSTRAP CHECKPOINT batches TOPIC TOPIC GATE. The
 * second has two Kafka sources and one of another kind, and finishes no batch while GATE exists.
 */
public final class SparkQuery {
  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().master("local[2]").getOrCreate();
    spark.sparkContext().setLogLevel("WARN");
    Dataset<Row> first = read(spark, args[0], args[3]);
    if (args[2].equals("continuous")) {
      first.writeStream().format("noop").trigger(Trigger.Continuous(500))
          .option("checkpointLocation", args[1]).start().awaitTermination();
      return;
    }
    VoidFunction2<Dataset<Row>, Long> sink = (batch, id) -> {
      batch.collectAsList();
      while (Files.exists(Path.of(args[5]))) Thread.sleep(50);
    };
    first.union(spark.readStream().format("rate").load().select("timestamp"))
        .union(read(spark, args[0], args[4]))
        .writeStream().foreachBatch(sink)
        .option("checkpointLocation", args[1]).start().awaitTermination();
  }

  private static Dataset<Row> read(SparkSession spark, String bootstrap, String topic) {
    return spark.readStream().format("kafka")
        .option("kafka.bootstrap.servers", bootstrap)
        .option("subscribe", topic)
        .option("startingOffsets", "earliest")
        .load().select("timestamp");
  }
}
