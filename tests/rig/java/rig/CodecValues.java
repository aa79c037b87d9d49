package rig;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Field;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;

/** Seeded random values for every field of one of Kafka's schemas. */
final class CodecValues {
  private static final int[] LETTERS = "abcXYZ019-._ \0\"äλ語🦀".codePoints().toArray();

  private final Random random;

  CodecValues(long seed) {
    // Random's first numbers hardly differ between neighbouring seeds.
    random = new Random(new Random(seed).nextLong());
  }

  Struct struct(Schema schema) {
    var struct = new Struct(schema);
    for (BoundField field : schema.fields()) struct.set(field, value(field.def.type));
    return struct;
  }

  private Object value(Type type) {
    if (type.isNullable() && random.nextInt(4) == 0) return null;
    if (type instanceof Schema schema) return struct(schema);
    if (type instanceof TaggedFields known) return taggedFields(known);
    if (type.isArray()) return array(type.arrayElementType().orElseThrow());
    return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
      case "BOOLEAN" -> random.nextBoolean();
      case "INT8" -> (byte) random.nextInt();
      case "INT16" -> (short) random.nextInt();
      case "UINT16" -> random.nextInt(65_536);
      case "INT32" -> random.nextInt();
      case "INT64" -> random.nextLong();
      case "UUID" -> new Uuid(random.nextLong(), random.nextLong());
      case "STRING" -> text();
      case "BYTES" -> ByteBuffer.wrap(bytes());
      default -> throw new IllegalArgumentException("no values for " + type);
    };
  }

  private Object[] array(Type element) {
    Object[] array = new Object[element instanceof Schema ? random.nextInt(4) : length()];
    for (int index = 0; index < array.length; index++) array[index] = value(element);
    return array;
  }

  private Object taggedFields(TaggedFields known) {
    var fields = new TreeMap<Integer, Object>();
    fieldsOf(known).forEach((tag, field) -> {
      if (random.nextBoolean()) fields.put((Integer) tag, value(((Field) field).type));
    });
    for (int left = random.nextInt(3); left > 0; left--) {
      int tag = 100 + random.nextInt(50_000);
      fields.put(tag, new RawTaggedField(tag, bytes()));
    }
    return fields;
  }

  /** Kafka 3 has no accessor for them. */
  private static Map<?, ?> fieldsOf(TaggedFields known) {
    try {
      var fields = TaggedFields.class.getDeclaredField("fields");
      fields.setAccessible(true);
      return (Map<?, ?>) fields.get(known);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private String text() {
    var text = new StringBuilder();
    for (int left = length(); left > 0; left--) text.appendCodePoint(LETTERS[random.nextInt(LETTERS.length)]);
    return text.toString();
  }

  private byte[] bytes() {
    byte[] bytes = new byte[length()];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Now and then about 127, where a varint grows a byte. */
  private int length() {
    return random.nextInt(30) == 0 ? 125 + random.nextInt(5) : random.nextInt(7);
  }
}
