package rig;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.*;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.*;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgePartition;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgeTopic;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgementBatch;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchPartition;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchTopic;
import org.apache.kafka.common.protocol.Errors;

/** One visit of a Crowd's share group to one broker. It takes what waits on a topic, and accepts nearly all of it. */
final class ShareSession {
  private static final int OPEN = 0;
  private static final int CLOSE = -1;

  private final String group;
  private final String member = Uuid.randomUuid().toString();
  private final Wire wire;
  private final AcknowledgeTopic accepted;

  /** Without this a new group would start at the end. */
  static void startAtZero(String group, String topic, int partitions, Wire coordinator) throws IOException {
    var offsets = new AlterShareGroupOffsetsRequestTopic().setTopicName(topic);
    for (int index = 0; index < partitions; index++) {
      offsets.partitions().add(new AlterShareGroupOffsetsRequestPartition().setPartitionIndex(index));
    }
    var request = new AlterShareGroupOffsetsRequestData().setGroupId(group);
    request.topics().add(offsets);
    coordinator.send(request, 0, AlterShareGroupOffsetsResponseData.class, answer -> check(answer.errorCode()));
  }

  /** Sends the fetch. Once the wire is drained, `completed` has what close() will accept. */
  ShareSession(String group, Uuid topic, List<Integer> partitions, long[] completed, Wire wire, Random random)
      throws IOException {
    this.group = group;
    this.wire = wire;
    accepted = new AcknowledgeTopic().setTopicId(topic);
    var wanted = new FetchTopic().setTopicId(topic);
    partitions.forEach(index -> wanted.partitions().add(new FetchPartition().setPartitionIndex(index)));
    var request = new ShareFetchRequestData().setGroupId(group).setMemberId(member).setShareSessionEpoch(OPEN)
        .setMaxRecords(10_000).setBatchSize(10_000);
    request.topics().add(wanted);
    wire.send(request, 1, ShareFetchResponseData.class, answer -> {
      check(answer.errorCode());
      answer.responses().forEach(given -> given.partitions().forEach(partition -> {
        if (partition.acquiredRecords().isEmpty()) return;
        int index = partition.partitionIndex();
        long last = partition.acquiredRecords().getLast().lastOffset() - random.nextInt(10);
        if (partition.acquiredRecords().getFirst().firstOffset() != completed[index] || last < completed[index]) return;
        var batch = new AcknowledgementBatch().setFirstOffset(completed[index]).setLastOffset(last)
            .setAcknowledgeTypes(List.of(AcknowledgeType.ACCEPT.id));
        accepted.partitions().add(new AcknowledgePartition().setPartitionIndex(index).setAcknowledgementBatches(List.of(batch)));
        completed[index] = last + 1;
      }));
    });
  }

  /** The broker releases the rest. */
  void close() throws IOException {
    var request = new ShareAcknowledgeRequestData().setGroupId(group).setMemberId(member).setShareSessionEpoch(CLOSE);
    request.topics().add(accepted);
    wire.send(request, 1, ShareAcknowledgeResponseData.class, answer -> {
      check(answer.errorCode());
      answer.responses().forEach(topic -> topic.partitions().forEach(partition -> check(partition.errorCode())));
    });
  }

  private static void check(short error) {
    Errors.forCode(error).maybeThrow();
  }
}
