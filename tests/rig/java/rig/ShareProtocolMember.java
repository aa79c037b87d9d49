package rig;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** It only holds its place. ShareSession does the group's reading. */
final class ShareProtocolMember extends CrowdMember {
  private final String group;
  private final List<String> topics;
  private int partitions;

  ShareProtocolMember(String group, List<String> topics) {
    this.group = group;
    this.topics = topics;
  }

  @Override
  void heartbeat(Wire wire) throws IOException {
    var request = new ShareGroupHeartbeatRequestData().setGroupId(group).setMemberId(id).setMemberEpoch(epoch)
        .setSubscribedTopicNames(topics);
    wire.send(request, 1, ShareGroupHeartbeatResponseData.class, answer -> {
      Errors.forCode(answer.errorCode()).maybeThrow();
      epoch = answer.memberEpoch();
      if (answer.assignment() == null) return;
      partitions = answer.assignment().topicPartitions().stream().mapToInt(topic -> topic.partitions().size()).sum();
    });
  }

  @Override
  int partitionsOwned() {
    return partitions;
  }
}
