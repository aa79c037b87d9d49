package rig;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Repartitioned;

/** A Kafka Streams application that copies one topic to another. With a second source, it merges and repartitions. */
final class StreamsApp implements Actor {
  private final KafkaStreams streams;

  StreamsApp(Request request) {
    var builder = new StreamsBuilder();
    var bytes = Consumed.with(Serdes.ByteArray(), Serdes.ByteArray());
    var records = builder.stream(request.text("source"), bytes);
    if (request.has("merge")) {
      records = records.merge(builder.stream(request.text("merge"), bytes))
          .repartition(Repartitioned.with(Serdes.ByteArray(), Serdes.ByteArray()));
    }
    double rate = request.number("rate");
    if (rate > 0) records = records.peek((key, value) -> LockSupport.parkNanos((long) (1e9 / rate)));
    records.to(request.text("sink"));
    streams = new KafkaStreams(builder.build(), new StreamsConfig(request.properties(Map.of())));
    if (request.flag("paused")) streams.pause();
    streams.start();
  }

  @Override
  public Object handle(String command, Request request) throws Exception {
    switch (command) {
      case "pause" -> streams.pause();
      case "resume" -> streams.resume();
      case "state" -> {}
      default -> Actor.super.handle(command, request);
    }
    return streams.state().toString();
  }

  @Override
  public void close(Request request) {
    streams.close(Duration.ofSeconds(20));
  }
}
