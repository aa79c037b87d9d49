import org.apache.kafka.tools.consumer.group.ConsumerGroupCommand;

/** kafka-consumer-groups. It ends even where a login module leaves threads behind. */
public final class ConsumerGroups {
  public static void main(String[] args) {
    ConsumerGroupCommand.main(args);
    System.exit(0);
  }
}
