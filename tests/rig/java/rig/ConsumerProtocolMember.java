package rig;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData.TopicPartitions;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** On the consumer protocol. */
final class ConsumerProtocolMember extends CrowdMember {
  private final String group;
  private final List<String> topics;
  private List<TopicPartitions> owned = List.of();

  ConsumerProtocolMember(String group, List<String> topics) {
    this.group = group;
    this.topics = topics;
  }

  @Override
  void heartbeat(Wire wire) throws IOException {
    var request = new ConsumerGroupHeartbeatRequestData().setGroupId(group).setMemberId(id).setMemberEpoch(epoch)
        .setRebalanceTimeoutMs(300_000).setSubscribedTopicNames(topics).setTopicPartitions(owned);
    wire.send(request, 1, ConsumerGroupHeartbeatResponseData.class, answer -> {
      Errors.forCode(answer.errorCode()).maybeThrow();
      epoch = answer.memberEpoch();
      if (answer.assignment() == null) return;
      owned = answer.assignment().topicPartitions().stream()
          .map(topic -> new TopicPartitions().setTopicId(topic.topicId()).setPartitions(topic.partitions()))
          .toList();
    });
  }

  @Override
  int partitionsOwned() {
    return owned.stream().mapToInt(topic -> topic.partitions().size()).sum();
  }
}
