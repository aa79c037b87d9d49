package rig;

import java.util.ArrayList;
import java.util.List;

/** Formats a broker's storage if it is new, then runs it: one JVM start in place of two. */
public final class BrokerMain {
  /** Takes the properties file, then options for `kafka-storage format`. */
  public static void main(String[] args) {
    List<String> format = new ArrayList<>(List.of("format", "--ignore-formatted", "--config"));
    format.addAll(List.of(args));
    int status = kafka.tools.StorageTool.execute(format.toArray(String[]::new), System.out);
    if (status != 0) System.exit(status);
    kafka.Kafka.main(new String[] {args[0]});
  }
}
