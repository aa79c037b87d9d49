package rig;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.TransactionsCommand;
import org.apache.kafka.tools.consumer.group.ConsumerGroupCommand;
import org.apache.kafka.tools.consumer.group.ShareGroupCommand;
import org.apache.kafka.tools.streams.StreamsGroupCommand;

/** Runs one of Kafka's command-line tools in this JVM, which saves a start-up of seconds. */
final class Tools {
  /** Returns what the tool printed. One at a time, because standard output is global. */
  static synchronized String run(String tool, List<String> args) throws Exception {
    var printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    Exit.setExitProcedure(
        (status, message) -> {
          if (status != 0) throw new IllegalStateException(tool + " failed: " + message + "\n" + printed);
        });
    try {
      String[] words = args.toArray(String[]::new);
      switch (tool) {
        case "kafka-consumer-groups" -> ConsumerGroupCommand.main(words);
        case "kafka-share-groups" -> ShareGroupCommand.main(words);
        case "kafka-streams-groups" -> StreamsGroupCommand.main(words);
        case "kafka-transactions" -> TransactionsCommand.main(words);
        default -> throw new IllegalArgumentException("no such tool: " + tool);
      }
    } finally {
      Exit.resetExitProcedure();
      System.setOut(System.err);
    }
    return printed.toString(StandardCharsets.UTF_8);
  }
}
