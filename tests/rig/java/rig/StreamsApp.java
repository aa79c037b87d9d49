package rig;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;

/** A Kafka Streams application that copies one topic to another. */
final class StreamsApp implements Actor {
  private final KafkaStreams streams;

  StreamsApp(Request request) {
    var builder = new StreamsBuilder();
    builder.stream(request.text("source"), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())).to(request.text("sink"));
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
