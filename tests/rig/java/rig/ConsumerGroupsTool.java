package rig;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.consumer.group.ConsumerGroupCommand;

/** Runs kafka-consumer-groups in this JVM, which saves a start-up of seconds. */
final class ConsumerGroupsTool {
  /** Returns what the tool printed. One at a time, because standard output is global. */
  static synchronized String run(List<String> args) {
    var printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    Exit.setExitProcedure(
        (status, message) -> {
          if (status != 0) throw new IllegalStateException("kafka-consumer-groups failed: " + message + "\n" + printed);
        });
    try {
      ConsumerGroupCommand.main(args.toArray(String[]::new));
    } finally {
      Exit.resetExitProcedure();
      System.setOut(System.err);
    }
    return printed.toString(StandardCharsets.UTF_8);
  }
}
