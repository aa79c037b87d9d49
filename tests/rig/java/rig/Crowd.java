package rig;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.*;
import org.apache.kafka.common.message.JoinGroupRequestData.*;
import org.apache.kafka.common.message.OffsetCommitRequestData.*;
import org.apache.kafka.common.message.ProduceRequestData.*;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/**
 * Thousands of groups and the producers of their topics, on a few connections. The brokers
 * see real joins, records and commits, but only share groups fetch. Leaders and coordinators must stay put.
 */
final class Crowd implements Actor {
  private static final int SLICES = 20; // A round is spread over its period in this many parts.
  private static final int IN_FLIGHT = 100;
  private static final int MOST_HEARTBEATS = 1000;
  private static final int SESSION_MS = 86_400_000; // No heartbeats are sent once a group has formed.
  private static final String OFFSETS_TOPIC = "__consumer_offsets";

  private record Topic(String name, Uuid id, int[] leaders, long[] ends) {}

  private static final class Group {
    String name;
    int coordinator;
    int generation = -1;
    String[] members;
    final Map<Topic, long[]> commits = new LinkedHashMap<>();
  }

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random(1);
  private final Map<Integer, List<Wire>> wires = new HashMap<>(); // By broker, then by member.
  private final Map<String, Topic> topics = new LinkedHashMap<>();
  private final List<Group> groups = new ArrayList<>();
  private final List<Group> live;
  private final Topic offsetsLog;
  private final String protocol;
  private Future<?> moving = CompletableFuture.completedFuture(null);
  private long slicesDone;
  private long commitsDone;

  Crowd(Request request) throws Exception {
    protocol = request.text("protocol");
    List<Request> wanted = request.objects("groups");
    survey(wanted.stream().mapToInt(group -> group.integer("members")).max().orElse(0));
    offsetsLog = topics.get(OFFSETS_TOPIC);
    topics.keySet().retainAll(new HashSet<>(request.texts("topics")));
    wanted.forEach(group -> groups.add(group(group)));
    live = groups.stream().filter(group -> group.members.length > 0).toList();
    for (var some : chunks(List.copyOf(topics.values()), 10)) produce(some);
    for (var some : chunks(live, IN_FLIGHT)) {
      if (protocol.equals("share")) startAtZero(some);
      if (!protocol.equals("classic")) {
        reconcile(some);
      } else {
        rebalance(some, 1); // A group's first rebalance waits for nobody.
        rebalance(some, Integer.MAX_VALUE);
      }
    }
    commit(groups);
  }

  @Override
  public Object handle(String command, Request request) throws Exception {
    return switch (command) {
      case "move" -> {
        rest();
        long pause = (long) (request.number("period") * 1e6 / SLICES);
        moving = timer.scheduleAtFixedRate(this::moveSlice, 0, pause, TimeUnit.MICROSECONDS);
        yield null;
      }
      case "rest" -> rest();
      case "do_without" -> timer.submit(() -> doWithout(request.integer("broker"))).get();
      case "commits_done" -> timer.submit(() -> commitsDone).get();
      case "lags" -> timer.submit(this::lags).get();
      default -> Actor.super.handle(command, request);
    };
  }

  @Override
  public void close(Request request) throws Exception {
    rest();
    timer.shutdown();
    for (List<Wire> toBroker : wires.values()) for (Wire wire : toBroker) wire.close();
  }

  private Object rest() throws Exception {
    if (!moving.cancel(false) && !moving.isCancelled()) moving.get(); // Throws what stopped it.
    return timer.submit(() -> null).get();
  }

  private Object doWithout(int broker) throws IOException {
    for (Wire wire : wires.remove(broker)) wire.close();
    return null;
  }

  private void survey(int members) throws IOException {
    String[] address = System.getProperty("bootstrap").split(",")[0].split(":");
    List<MetadataResponseData> answers = new ArrayList<>();
    try (Wire wire = new Wire(address[0], Integer.parseInt(address[1]))) {
      wire.send(new MetadataRequestData().setTopics(null), 12, MetadataResponseData.class, answers::add);
      wire.drain();
    }
    for (var broker : answers.get(0).brokers()) {
      List<Wire> toBroker = wires.computeIfAbsent(broker.nodeId(), id -> new ArrayList<>());
      while (toBroker.size() < Math.max(1, members)) toBroker.add(new Wire(broker.host(), broker.port()));
    }
    for (var topic : answers.get(0).topics()) {
      int[] leaders = new int[topic.partitions().size()];
      topic.partitions().forEach(partition -> leaders[partition.partitionIndex()] = partition.leaderId());
      topics.put(topic.name(), new Topic(topic.name(), topic.topicId(), leaders, new long[leaders.length]));
    }
  }

  private Group group(Request wanted) {
    Group group = new Group();
    group.name = wanted.text("name");
    group.coordinator = offsetsLog.leaders[Utils.abs(group.name.hashCode()) % offsetsLog.leaders.length];
    group.members = new String[wanted.integer("members")];
    Arrays.fill(group.members, "");
    wanted.texts("topics").stream().map(topics::get).forEach(t -> group.commits.put(t, new long[t.ends.length]));
    return group;
  }

  private void moveSlice() {
    int slice = (int) (slicesDone++ % SLICES);
    try {
      produce(slice(List.copyOf(topics.values()), slice));
      commit(slice(live, slice));
    } catch (IOException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private void produce(List<Topic> some) throws IOException {
    var record = new SimpleRecord(System.currentTimeMillis(), new byte[1]);
    for (var broker : wires.entrySet()) {
      var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(60_000);
      for (Topic topic : some) {
        var data = new TopicProduceData().setName(topic.name);
        for (int index = 0; index < topic.ends.length; index++) {
          if (topic.leaders[index] != broker.getKey()) continue;
          var batch = Collections.nCopies(random.nextInt(10, 40), record).toArray(SimpleRecord[]::new);
          topic.ends[index] += batch.length;
          data.partitionData()
              .add(new PartitionProduceData().setIndex(index).setRecords(MemoryRecords.withRecords(Compression.NONE, batch)));
        }
        if (!data.partitionData().isEmpty()) request.topicData().add(data);
      }
      if (request.topicData().isEmpty()) continue;
      broker.getValue().get(0).send(request, 9, ProduceResponseData.class,
          answer -> answer.responses().forEach(t -> t.partitionResponses().forEach(p -> check(p.errorCode()))));
    }
    drain();
  }

  private void commit(List<Group> all) throws IOException {
    for (var some : chunks(all, IN_FLIGHT)) {
      if (protocol.equals("share")) {
        acknowledge(some);
        continue;
      }
      for (Group group : some) {
        if (!wires.containsKey(group.coordinator)) continue;
        var request = new OffsetCommitRequestData().setGroupId(group.name).setGenerationIdOrMemberEpoch(group.generation)
            .setMemberId(group.members.length > 0 ? group.members[0] : "");
        group.commits.forEach((topic, commits) -> {
          var data = new OffsetCommitRequestTopic().setName(topic.name);
          for (int index = 0; index < commits.length; index++) {
            commits[index] = Math.max(commits[index], topic.ends[index] - random.nextInt(10));
            data.partitions().add(new OffsetCommitRequestPartition().setPartitionIndex(index).setCommittedOffset(commits[index]));
          }
          request.topics().add(data);
          commitsDone += commits.length;
        });
        wire(group, 0).send(request, 9, OffsetCommitResponseData.class,
            answer -> answer.topics().forEach(t -> t.partitions().forEach(p -> check(p.errorCode()))));
      }
      drain();
    }
  }

  private void startAtZero(List<Group> some) throws IOException {
    for (Group group : some) {
      for (Topic topic : group.commits.keySet()) ShareSession.startAtZero(group.name, topic.name, topic.ends.length, wire(group, 0));
    }
    drain();
  }

  private void acknowledge(List<Group> some) throws IOException {
    List<ShareSession> sessions = new ArrayList<>();
    for (Group group : some) {
      for (Topic topic : group.commits.keySet()) {
        for (var broker : wires.entrySet()) {
          var led = IntStream.range(0, topic.ends.length).filter(index -> topic.leaders[index] == broker.getKey()).boxed().toList();
          if (led.isEmpty()) continue;
          sessions.add(new ShareSession(group.name, topic.id, led, group.commits.get(topic), broker.getValue().get(0), random));
        }
      }
    }
    drain();
    for (ShareSession session : sessions) session.close();
    drain();
  }

  private CrowdMember member(String group, List<String> names) {
    return switch (protocol) {
      case "streams" -> new StreamsProtocolMember(group, names);
      case "share" -> new ShareProtocolMember(group, names);
      default -> new ConsumerProtocolMember(group, names);
    };
  }

  /** Joins, and sends heartbeats until every partition has found its owner. */
  private void reconcile(List<Group> some) throws IOException {
    Map<Group, List<CrowdMember>> unsettled = new HashMap<>();
    for (Group group : some) {
      List<String> names = group.commits.keySet().stream().map(Topic::name).toList();
      unsettled.put(group, Arrays.stream(group.members).map(none -> member(group.name, names)).toList());
    }
    for (int round = 0; !unsettled.isEmpty(); round++) {
      if (round == MOST_HEARTBEATS) throw new IllegalStateException(unsettled.size() + " groups do not settle");
      for (var group : unsettled.entrySet()) for (var member : group.getValue()) member.heartbeat(wire(group.getKey(), 0));
      drain();
      unsettled.entrySet().removeIf(group -> settle(group.getKey(), group.getValue()));
    }
  }

  private static boolean settle(Group group, List<CrowdMember> members) {
    group.members[0] = members.get(0).id;
    group.generation = members.get(0).epoch;
    int partitions = group.commits.values().stream().mapToInt(commits -> commits.length).sum();
    return members.stream().allMatch(member -> member.epoch == group.generation && member.partitionsOwned() > 0)
        && members.stream().mapToInt(CrowdMember::partitionsOwned).sum() >= partitions;
  }

  private void rebalance(List<Group> some, int members) throws IOException {
    // A first join only hands out a member id. The coordinator then waits for that member.
    for (Errors expected : List.of(Errors.MEMBER_ID_REQUIRED, Errors.NONE)) {
      for (Group group : some) {
        for (int member = 0; member < Math.min(members, group.members.length); member++) {
          if (expected == Errors.NONE || group.members[member].isEmpty()) join(group, member, expected);
        }
      }
      drain();
    }
    for (Group group : some) {
      int count = Math.min(members, group.members.length);
      var assignments = IntStream.range(0, count).mapToObj(member -> assignment(group, member)).toList();
      for (int member = 0; member < count; member++) {
        var request = new SyncGroupRequestData().setGroupId(group.name).setGenerationId(group.generation)
            .setMemberId(group.members[member]).setAssignments(member == 0 ? assignments : List.of());
        wire(group, member).send(request, 3, SyncGroupResponseData.class, answer -> check(answer.errorCode()));
      }
    }
    drain();
  }

  private void join(Group group, int member, Errors expected) throws IOException {
    var subscription = new Subscription(group.commits.keySet().stream().map(Topic::name).toList());
    var request = new JoinGroupRequestData().setGroupId(group.name).setMemberId(group.members[member])
        .setProtocolType("consumer").setSessionTimeoutMs(SESSION_MS).setRebalanceTimeoutMs(300_000);
    request.protocols().add(new JoinGroupRequestProtocol().setName("roundrobin")
        .setMetadata(Utils.toArray(ConsumerProtocol.serializeSubscription(subscription))));
    wire(group, member).send(request, 5, JoinGroupResponseData.class, answer -> {
      if (answer.errorCode() != expected.code()) throw new IllegalStateException("join: " + answer);
      group.members[member] = answer.memberId();
      group.generation = answer.generationId();
    });
  }

  private static SyncGroupRequestAssignment assignment(Group group, int member) {
    List<TopicPartition> owned = new ArrayList<>();
    for (Topic topic : group.commits.keySet()) {
      for (int index = member; index < topic.ends.length; index += group.members.length) {
        owned.add(new TopicPartition(topic.name, index));
      }
    }
    ByteBuffer bytes = ConsumerProtocol.serializeAssignment(new Assignment(owned));
    return new SyncGroupRequestAssignment().setMemberId(group.members[member]).setAssignment(Utils.toArray(bytes));
  }

  /** [[group, topic, [lag of each partition]], ...], from what the brokers acknowledged; null if one is gone. */
  private List<List<Object>> lags() {
    List<List<Object>> rows = new ArrayList<>();
    for (Group group : groups) {
      group.commits.forEach((topic, commits) -> rows.add(List.of(group.name, topic.name,
          IntStream.range(0, commits.length)
              .mapToObj(index -> wires.containsKey(group.coordinator) && wires.containsKey(topic.leaders[index])
                  ? Long.valueOf(topic.ends[index] - commits[index])
                  : null)
              .toList())));
    }
    return rows;
  }

  private Wire wire(Group group, int member) {
    return wires.get(group.coordinator).get(member);
  }

  private void drain() throws IOException {
    for (List<Wire> toBroker : wires.values()) for (Wire wire : toBroker) wire.drain();
  }

  private static void check(short error) {
    Errors.forCode(error).maybeThrow();
  }

  private static <T> List<T> slice(List<T> all, int slice) {
    return all.subList(all.size() * slice / SLICES, all.size() * (slice + 1) / SLICES);
  }

  private static <T> List<List<T>> chunks(List<T> all, int size) {
    return IntStream.iterate(0, at -> at < all.size(), at -> at + size)
        .mapToObj(at -> all.subList(at, Math.min(at + size, all.size())))
        .toList();
  }
}
