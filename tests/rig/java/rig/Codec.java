package rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;

/** Kafka's side of test_codec.py. It answers each line of JSON with another; null if it lacks the version. */
public final class Codec {
  private static final HexFormat HEX = HexFormat.of();

  /** A message as its class writes it, and its fields by Kafka's names. */
  private record Written(String hex, Object fields) {}

  public static void main(String[] args) throws IOException {
    var json = new ObjectMapper();
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var output = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    for (String line; (line = input.readLine()) != null; ) {
      Object answer;
      try {
        answer = answer(json.readTree(line));
      } catch (RuntimeException failure) {
        answer = Map.of("error", failure.toString());
      }
      output.println(json.writeValueAsString(answer));
    }
    output.flush();
  }

  private static Object answer(JsonNode command) {
    short version = command.get("version").shortValue();
    var random = new CodecValues(command.path("seed").asLong());
    if (command.get("do").asText().equals("write_assignment")) return assignment(version, random);
    ApiMessageType api = Arrays.stream(ApiMessageType.values())
        .filter(type -> type.name.equals(command.get("api").asText()))
        .findAny()
        .orElse(null);
    if (api == null || version < api.lowestSupportedVersion() || version > api.highestSupportedVersion(true)) return null;
    if (command.get("do").asText().equals("write_response")) return response(api, version, random);
    return request(api, version, ByteBuffer.wrap(HEX.parseHex(command.get("bytes").asText())));
  }

  private static Object assignment(short version, CodecValues random) {
    if (version > ConsumerProtocolAssignment.HIGHEST_SUPPORTED_VERSION) return null;
    Written body = invent(new ConsumerProtocolAssignment(), ConsumerProtocolAssignment.SCHEMAS, version, random);
    return Map.of("bytes", HEX.toHexDigits(version) + body.hex(), "fields", body.fields());
  }

  private static Object response(ApiMessageType api, short version, CodecValues random) {
    Written header =
        invent(new ResponseHeaderData(), ResponseHeaderData.SCHEMAS, api.responseHeaderVersion(version), random);
    Written body = invent(api.newResponse(), api.responseSchemas(), version, random);
    return Map.of("bytes", header.hex() + body.hex(), "header", header.fields(), "fields", body.fields());
  }

  private static Object request(ApiMessageType api, short version, ByteBuffer frame) {
    if (frame.getInt() != frame.remaining()) throw new IllegalArgumentException("the size is wrong");
    var header = new RequestHeaderData();
    Written head = read(header, RequestHeaderData.SCHEMAS, api.requestHeaderVersion(version), frame);
    Written body = read(api.newRequest(), api.requestSchemas(), version, frame);
    if (frame.hasRemaining()) throw new IllegalArgumentException("bytes are left over");
    return Map.of("api", ApiMessageType.fromApiKey(header.requestApiKey()).name, "header", head.fields(), "fields",
        body.fields());
  }

  private static Written invent(Message message, Schema[] schemas, short version, CodecValues random) {
    Struct values = random.struct(schemas[version]);
    ByteBuffer bytes = ByteBuffer.allocate(values.sizeOf());
    values.writeTo(bytes);
    return read(message, schemas, version, bytes.flip());
  }

  /** The class does the reading and writing, as in a broker. Its schema only gives the values their names. */
  private static Written read(Message message, Schema[] schemas, short version, ByteBuffer bytes) {
    message.read(new ByteBufferAccessor(bytes), version);
    var cache = new ObjectSerializationCache();
    ByteBuffer written = ByteBuffer.allocate(message.size(cache, version));
    message.write(new ByteBufferAccessor(written), cache, version);
    return new Written(HEX.formatHex(written.array()), plain(schemas[version].read(written.flip())));
  }

  private static Object plain(Object value) {
    if (value instanceof Struct struct) {
      Map<String, Object> fields = new LinkedHashMap<>();
      for (BoundField field : struct.schema().fields()) fields.put(field.def.name, plain(struct.get(field)));
      return fields;
    }
    if (value instanceof Object[] array) return Arrays.stream(array).map(Codec::plain).toList();
    if (value instanceof Map<?, ?> tagged) return tagged.keySet();
    if (value instanceof Uuid id) return List.of(id.getMostSignificantBits(), id.getLeastSignificantBits());
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      return HEX.formatHex(bytes);
    }
    return value;
  }
}
