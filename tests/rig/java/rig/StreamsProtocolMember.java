package rig;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.*;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Its topology has one subtopology for each topic, named after it. */
final class StreamsProtocolMember extends CrowdMember {
  private final String group;
  private final List<String> topics;
  private List<TaskIds> tasks = List.of();

  StreamsProtocolMember(String group, List<String> topics) {
    this.group = group;
    this.topics = topics;
  }

  @Override
  void heartbeat(Wire wire) throws IOException {
    var request = new StreamsGroupHeartbeatRequestData().setGroupId(group).setMemberId(id).setMemberEpoch(epoch)
        .setProcessId(id).setRebalanceTimeoutMs(300_000)
        .setActiveTasks(tasks).setStandbyTasks(List.of()).setWarmupTasks(List.of());
    if (epoch == 0) {
      request.setTopology(new Topology().setSubtopologies(
          topics.stream().map(topic -> new Subtopology().setSubtopologyId(topic).setSourceTopics(List.of(topic))).toList()));
    }
    wire.send(request, 0, StreamsGroupHeartbeatResponseData.class, answer -> {
      Errors.forCode(answer.errorCode()).maybeThrow();
      epoch = answer.memberEpoch();
      if (answer.activeTasks() == null) return;
      tasks = answer.activeTasks().stream()
          .map(given -> new TaskIds().setSubtopologyId(given.subtopologyId()).setPartitions(given.partitions()))
          .toList();
    });
  }

  @Override
  int partitionsOwned() {
    return tasks.stream().mapToInt(owned -> owned.partitions().size()).sum();
  }
}
