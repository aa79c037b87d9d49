package rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.*;
import org.apache.kafka.common.acl.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.*;
import org.apache.kafka.common.resource.*;

/** Requests that go through Kafka's admin client. */
final class Administration {
  private static final Map<Map<String, Object>, Admin> CLIENTS = new ConcurrentHashMap<>();

  static Object run(String op, Request r) throws Exception {
    Admin admin = CLIENTS.computeIfAbsent(r.properties(Map.of("request.timeout.ms", "10000")), Admin::create);
    KafkaFuture<?> result =
        switch (op) {
          case "brokers" -> admin.describeCluster().nodes().thenApply(nodes -> ids(List.copyOf(nodes)));
          case "topics" -> admin.listTopics(new ListTopicsOptions().listInternal(true)).names();
          case "create_topics" ->
              admin.createTopics(r.objects("topics").stream().map(Administration::newTopic).toList()).all();
          case "delete_topics" -> admin.deleteTopics(r.texts("topics")).all();
          case "describe_topic" ->
              only(admin.describeTopics(List.of(r.text("topic"))).allTopicNames())
                  .thenApply(topic -> topic.partitions().stream().map(Administration::describe).toList());
          case "grow_topic" ->
              admin.createPartitions(Map.of(r.text("topic"), NewPartitions.increaseTo(r.integer("count")))).all();
          case "reassign" -> admin.alterPartitionReassignments(r.byPartition("replicas", Administration::move)).all();
          case "reassignments" ->
              admin.listPartitionReassignments().reassignments().thenApply(all -> rows(all, Object::toString));
          case "elect_leaders" -> admin.electLeaders(ElectionType.PREFERRED, null).partitions().thenApply(Map::size);
          case "configure" -> configure(admin, r);
          case "set_quota" -> setQuota(admin, r);
          case "unregister_broker" -> admin.unregisterBroker(r.integer("broker")).all();
          case "delete_records" ->
              admin.deleteRecords(r.byPartition("offsets", at -> RecordsToDelete.beforeOffset(at.asLong()))).all();
          case "list_offsets" -> listOffsets(admin, r);
          case "commit" -> commit(admin, r);
          case "set_share_offsets" ->
              admin.alterShareGroupOffsets(r.text("group"), r.byPartition("offsets", JsonNode::asLong)).all();
          case "committed" ->
              admin.listConsumerGroupOffsets(r.text("group")).partitionsToOffsetAndMetadata()
                  .thenApply(offsets -> rows(offsets, OffsetAndMetadata::offset));
          case "delete_offsets" ->
              admin.deleteConsumerGroupOffsets(r.text("group"), Set.copyOf(r.partitions("partitions")))
                  .all();
          case "groups" -> admin.listGroups().all().thenApply(all -> all.stream().map(Administration::describe).toList());
          case "describe_group" -> describeGroup(admin, r.text("group"), r.text("type"));
          case "delete_groups" -> admin.deleteConsumerGroups(r.texts("groups")).all();
          case "create_acl" -> admin.createAcls(List.of(acl(r))).all();
          case "delete_acl" -> admin.deleteAcls(List.of(acl(r).toFilter())).all().thenApply(gone -> gone.size());
          case "delegation_token" ->
              admin.createDelegationToken().delegationToken()
                  .thenApply(token -> List.of(token.tokenInfo().tokenId(), token.hmacAsBase64String()));
          case "set_scram_password" -> setScramPassword(admin, r);
          default -> throw new IllegalArgumentException("no such operation: " + op);
        };
    return result.get();
  }

  /** Writes [[topic, partition, value], ...]. */
  static <T> List<List<Object>> rows(Map<TopicPartition, T> values, Function<T, Object> convert) {
    return values.entrySet().stream()
        .map(e -> List.of(e.getKey().topic(), e.getKey().partition(), convert.apply(e.getValue())))
        .toList();
  }

  private static <T> KafkaFuture<T> only(KafkaFuture<Map<String, T>> results) {
    return results.thenApply(byName -> byName.values().iterator().next());
  }

  private static List<Integer> ids(List<Node> nodes) {
    return nodes.stream().map(Node::id).toList();
  }

  private static List<Integer> ids(JsonNode array) {
    List<Integer> ids = new ArrayList<>();
    array.forEach(id -> ids.add(id.asInt()));
    return ids;
  }

  private static Optional<NewPartitionReassignment> move(JsonNode replicas) {
    return Optional.of(new NewPartitionReassignment(ids(replicas)));
  }

  private static NewTopic newTopic(Request r) {
    Map<Integer, List<Integer>> placement = new HashMap<>();
    r.list("placement", Administration::ids).forEach(replicas -> placement.put(placement.size(), replicas));
    NewTopic topic =
        placement.isEmpty()
            ? new NewTopic(r.text("name"), r.integer("partitions"), (short) r.integer("replicas"))
            : new NewTopic(r.text("name"), placement);
    return topic.configs(r.settings("config"));
  }

  private static Map<String, Object> describe(TopicPartitionInfo partition) {
    return Map.of(
        "leader", partition.leader() == null ? -1 : partition.leader().id(),
        "replicas", ids(partition.replicas()),
        "isr", ids(partition.isr()));
  }

  private static Map<String, Object> describe(GroupListing group) {
    return Map.of(
        "group", group.groupId(),
        "protocol", group.protocol(),
        "type", group.type().map(Object::toString).orElse(""),
        "state", group.groupState().map(Object::toString).orElse(""));
  }

  private static KafkaFuture<?> describeGroup(Admin admin, String group, String type) {
    List<String> groups = List.of(group);
    return switch (type) {
      case "streams" ->
          only(admin.describeStreamsGroups(groups).all())
              .thenApply(g -> summary(g.groupState(), g.coordinator(), g.groupEpoch(), g.members().size()));
      case "share" ->
          only(admin.describeShareGroups(groups).all())
              .thenApply(g -> summary(g.groupState(), g.coordinator(), g.groupEpoch(), g.members().size()));
      default ->
          only(admin.describeConsumerGroups(groups).all())
              .thenApply(g -> summary(g.groupState(), g.coordinator(), g.groupEpoch().orElse(-1), g.members().size()));
    };
  }

  private static Map<String, Object> summary(GroupState state, Node coordinator, int epoch, int members) {
    return Map.of("state", state.toString(), "coordinator", coordinator.id(), "epoch", epoch, "members", members);
  }

  private static KafkaFuture<?> configure(Admin admin, Request r) {
    var resource = new ConfigResource(constant(ConfigResource.Type.class, r.text("type")), r.text("name"));
    List<AlterConfigOp> changes = new ArrayList<>();
    r.settings("config")
        .forEach((key, value) -> changes.add(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET)));
    return admin.incrementalAlterConfigs(Map.of(resource, changes)).all();
  }

  private static KafkaFuture<?> setQuota(Admin admin, Request r) {
    var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, r.text("client_id")));
    var change = new ClientQuotaAlteration.Op(r.text("type"), r.has("value") ? r.number("value") : null);
    return admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(change)))).all();
  }

  private static KafkaFuture<?> listOffsets(Admin admin, Request r) {
    String at = r.text("at");
    OffsetSpec spec =
        switch (at) {
          case "start" -> OffsetSpec.earliest();
          case "end", "stable" -> OffsetSpec.latest();
          default -> OffsetSpec.forTimestamp(Long.parseLong(at));
        };
    var isolation = at.equals("stable") ? IsolationLevel.READ_COMMITTED : IsolationLevel.READ_UNCOMMITTED;
    return admin.listOffsets(r.byPartition("partitions", none -> spec), new ListOffsetsOptions(isolation)).all()
        .thenApply(offsets -> rows(offsets, found -> found.offset()));
  }

  private static KafkaFuture<?> commit(Admin admin, Request r) {
    return KafkaFuture.allOf(
        r.objects("groups").stream()
            .map(g -> admin.alterConsumerGroupOffsets(g.text("group"), GroupConsumer.offsets(g)).all())
            .toArray(KafkaFuture[]::new));
  }

  private static AclBinding acl(Request r) {
    return new AclBinding(
        new ResourcePattern(
            constant(ResourceType.class, r.text("type")), r.text("name"), constant(PatternType.class, r.text("pattern"))),
        new AccessControlEntry(
            r.text("principal"),
            "*",
            constant(AclOperation.class, r.text("operation")),
            constant(AclPermissionType.class, r.text("permission"))));
  }

  private static KafkaFuture<?> setScramPassword(Admin admin, Request r) {
    var mechanism = new ScramCredentialInfo(ScramMechanism.fromMechanismName(r.text("mechanism")), 4096);
    return admin
        .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(r.text("user"), mechanism, r.text("password"))))
        .all();
  }

  private static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }
}
