package rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** A JSON object from the Python side. A null field counts as absent. */
record Request(JsonNode json) {
  boolean has(String field) {
    return json.hasNonNull(field);
  }

  String text(String field) {
    return json.required(field).asText();
  }

  int integer(String field) {
    return json.required(field).asInt();
  }

  double number(String field) {
    return json.required(field).asDouble();
  }

  boolean flag(String field) {
    return json.path(field).asBoolean();
  }

  <T> List<T> list(String field, Function<JsonNode, T> convert) {
    List<T> items = new ArrayList<>();
    json.path(field).forEach(item -> items.add(convert.apply(item)));
    return items;
  }

  List<String> texts(String field) {
    return list(field, JsonNode::asText);
  }

  List<Request> objects(String field) {
    return list(field, Request::new);
  }

  Map<String, String> settings(String field) {
    Map<String, String> settings = new HashMap<>();
    json.path(field).properties().forEach(e -> settings.put(e.getKey(), e.getValue().asText()));
    return settings;
  }

  /** Reads [[topic, partition], ...]. */
  List<TopicPartition> partitions(String field) {
    return list(field, Request::partition);
  }

  /** Reads [[topic, partition, value], ...]. */
  <T> Map<TopicPartition, T> byPartition(String field, Function<JsonNode, T> convert) {
    Map<TopicPartition, T> values = new HashMap<>();
    json.path(field).forEach(row -> values.put(partition(row), convert.apply(row.get(2))));
    return values;
  }

  /** The defaults, under the client properties that the caller gave. */
  Map<String, Object> properties(Map<String, ?> defaults) {
    Map<String, Object> properties = new HashMap<>(defaults);
    properties.put("retry.backoff.ms", "25");
    properties.put("enable.metrics.push", "false");
    properties.put("metric.reporters", "");
    properties.put("bootstrap.servers", System.getProperty("bootstrap"));
    properties.putAll(settings("properties"));
    return properties;
  }

  private static TopicPartition partition(JsonNode row) {
    return new TopicPartition(row.get(0).asText(), row.get(1).asInt());
  }
}
