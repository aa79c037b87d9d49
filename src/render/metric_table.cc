#include "render/metric_table.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <set>
#include <string>

#include "model/outside.h"

namespace lagwatch::render {
namespace {

using Detail = config::Metrics::Detail;
constexpr auto kExporter = config::Metrics::Names::kKafkaExporter;
constexpr auto kLagExporter = config::Metrics::Names::kKafkaLagExporter;

// Each `Per…` walks one level of the report and writes what `Value` gives for each item. A `Value`
// that also takes the writer adds labels and writes by itself.
template <auto Value, typename Item>
void Emit(const Item& item, SeriesWriter& out) {
  if constexpr (std::is_invocable_v<decltype(Value), const Item&, SeriesWriter&>) {
    Value(item, out);
  } else {
    out.Write(std::invoke(Value, item));
  }
}

template <auto Value>
void PerTopic(const Report& report, SeriesWriter& out) {
  for (const TopicReport& topic : report.topics) {
    if (!topic.exported) continue;
    const auto label = out.Label("topic", topic.name);
    Emit<Value>(topic, out);
  }
}

template <auto Value>
void Partitions(const TopicReport& topic, SeriesWriter& out) {
  for (PartitionId id = 0; const PartitionReport& partition : topic.partitions)
    out.Write(id++, std::invoke(Value, partition));
}

template <auto Value>
void Placements(const TopicReport& topic, SeriesWriter& out) {
  if (topic.described)
    Partitions<[](const PartitionReport& p) { return std::invoke(Value, p.placement); }>(topic,
                                                                                         out);
}

template <auto Value, auto Names = kExporter>
void PerGroup(const Report& report, SeriesWriter& out) {
  for (const GroupReport& group : report.groups) {
    const auto label = out.Label(Names == kExporter ? "consumergroup" : "group", group.name);
    Emit<Value>(group, out);
  }
}

template <auto Value>
void Topics(const GroupReport& group, SeriesWriter& out) {
  for (const TopicLag& topic : group.topics) {
    const auto label = out.Label("topic", topic.topic);
    Emit<Value>(topic, out);
  }
}

template <auto Value>
void Rows(const TopicLag& topic, SeriesWriter& out) {
  for (const PartitionLag& row : topic.partitions) {
    if (row.served) out.Write(row.partition, std::invoke(Value, row));
  }
}

template <auto WriteRow>
void RowsWithOwners(const GroupReport& group, SeriesWriter& out) {
  for (const TopicLag& topic : group.topics) {
    const auto label = out.Label("topic", topic.topic);
    for (const PartitionLag& row : topic.partitions) {
      if (!row.served) continue;
      WriteRow(row, row.owner ? &group.membership->members[*row.owner] : nullptr, out);
    }
  }
}

void OwnerInfo(const PartitionLag& row, const Member* owner, SeriesWriter& out) {
  if (owner == nullptr) return;
  const auto client = out.Label("client_id", owner->client_id);
  const auto host = out.Label("client_host", owner->host);
  const auto member = out.Label("member_id", owner->id);
  out.Write(row.partition, 1);
}

template <auto Value>
void LagExporterRow(const PartitionLag& row, const Member* owner, SeriesWriter& out) {
  static const Member nobody{.id = "unknown", .client_id = "unknown", .host = "unknown"};
  const Member& shown = owner != nullptr ? *owner : nobody;
  const auto host = out.Label("member_host", shown.host);
  const auto member = out.Label("consumer_id", shown.id);
  const auto client = out.Label("client_id", shown.client_id);
  out.Write(row.partition, std::invoke(Value, row));
}

// As in kafka_exporter, under the name in ZooKeeper even where a group in Kafka has it too.
void ZooKeeperLag(const Report& report, SeriesWriter& out) {
  std::set<std::string_view> written;  // A client can give a group in Kafka any protocol.
  for (const GroupReport& group : report.groups) {
    const std::string_view name = NameInZooKeeper(group.name);
    if (group.protocol != kZooKeeperProtocol || !written.insert(name).second) continue;
    const auto label = out.Label("consumergroup", name);
    Topics<Rows<&PartitionLag::lag>>(group, out);
  }
}

void BrokerCount(const Report& report, SeriesWriter& out) {
  if (report.exports_brokers) out.Write(std::ranges::count(report.brokers, true, &Broker::listed));
}

void BrokerInfo(const Report& report, SeriesWriter& out) {
  for (const Broker& broker : report.brokers) {
    if (!report.exports_brokers || !broker.listed) continue;
    const auto address = out.Label("address", broker.address);
    const std::string number = std::to_string(std::to_underlying(broker.id));
    const auto id = out.Label("id", number);
    out.Write(1);
  }
}

void PollTime(const Report& report, SeriesWriter& out) { out.Write(report.poll_duration.count()); }

Maybe<std::int64_t> AboveZero(std::int64_t count) {
  return count > 0 ? Maybe(count) : std::nullopt;
}

void PartitionCount(const TopicReport& topic, SeriesWriter& out) {
  if (topic.described) out.Write(topic.partitions.size());
}

Maybe<std::int64_t> UnknownPartitions(const TopicReport& topic) {
  return AboveZero(topic.unknown_partitions);
}

void LastWrite(const TopicReport& topic, SeriesWriter& out) {
  if (topic.last_write) out.Write(Seconds(topic.last_write->time_since_epoch()));
}

Maybe<std::int64_t> Silent(const TopicReport& topic) { return AboveZero(topic.silent ? 1 : 0); }

bool UnderReplicated(const Placement& placement) { return placement.in_sync < placement.replicas; }

Maybe<std::int64_t> LostOffsets(const TopicLag& topic) { return AboveZero(topic.lost_offsets); }

Maybe<std::int64_t> Ignored(const TopicLag& topic) { return AboveZero(topic.ignored ? 1 : 0); }

Maybe<std::int64_t> Left(const TopicLag& topic) { return AboveZero(topic.left ? 1 : 0); }

void LastProgress(const TopicLag& topic, SeriesWriter& out) {
  if (topic.last_progress) out.Write(Seconds((*topic.last_progress).time_since_epoch()));
}

void FlaggedPartitions(const TopicLag& topic, SeriesWriter& out) {
  for (std::size_t flag = 0; flag < kFlagCount; ++flag) {
    if (topic.flagged[flag] == 0) continue;
    const auto reason = out.Label("reason", Name(static_cast<Flag>(flag)));
    out.Write(topic.flagged[flag]);
  }
}

template <OffsetCount Least>
void Missed(const TopicLag& topic, SeriesWriter& out) {
  for (const auto& [cause, count] :
       {std::pair("deleted", topic.missed->deleted), std::pair("skipped", topic.missed->skipped)}) {
    if (count < Least) continue;
    const auto reason = out.Label("reason", cause);
    out.Write(count);
  }
}

void BlockingTransaction(const TopicLag& topic, SeriesWriter& out) {
  if (!topic.blocker) return;
  const OpenTransaction& transaction = *topic.blocker;
  const std::string id = transaction.producer_id ? std::to_string(*transaction.producer_id) : "";
  const auto producer = out.LabelIfAny("producer_id", id);
  const auto name = out.LabelIfAny("transactional_id", transaction.transactional_id);
  out.Write(transaction.partition, transaction.offset);
}

Maybe<double> LateSeconds(const TopicLag& topic) {
  return topic.late ? topic.seconds : std::nullopt;
}

template <auto Value>
void OfStandstill(const GroupReport& group, SeriesWriter& out) {
  if (!group.standstill) return;
  const auto status = out.Label("status", Name(group.standstill->status));
  out.Write(std::invoke(Value, *group.standstill));
}

double LengthSeconds(const Standstill& standstill) { return Seconds(standstill.length); }

double GraceSeconds(const Standstill& standstill) { return Seconds(standstill.grace); }

void UsageOfGroup(const GroupReport& group, SeriesWriter& out) {
  if (group.life.usage == Usage::kNone) return;
  const auto reason = out.Label("reason", Name(group.life.usage));
  out.Write(1);
}

void RunningTime(const GroupReport& group, SeriesWriter& out) {
  if (group.life.usage != Usage::kNone) out.Write(Seconds(group.life.running));
}

void UsualPause(const GroupReport& group, SeriesWriter& out) {
  if (group.life.usual_pause) out.Write(Seconds(*group.life.usual_pause));
}

void ActiveUntil(const GroupReport& group, SeriesWriter& out) {
  if (group.life.active_until)
    out.Write(std::chrono::ceil<std::chrono::seconds>(*group.life.active_until)
                  .time_since_epoch()
                  .count());
}

Maybe<std::int64_t> FailedStarts(const GroupReport& group) {
  return AboveZero(group.life.failed_starts);
}

void Unmeasured(const GroupReport& group, SeriesWriter& out) {
  if (!group.unmeasured) return;
  const auto reason = out.Label("reason", Name(*group.unmeasured));
  out.Write(1);
}

void NumberOfMembers(const GroupReport& group, SeriesWriter& out) {
  if (group.membership) out.Write(group.membership->members.size());
}

void GroupInfo(const GroupReport& group, SeriesWriter& out) {
  const auto protocol = out.Label("protocol", group.protocol);
  const auto labels = out.Label(group.labels.get());
  out.Write(1);
}

void StateOfGroup(const GroupReport& group, SeriesWriter& out) {
  const auto state = out.Label("state", Name(group.state));
  out.Write(1);
}

void StatusOfGroup(const GroupReport& group, SeriesWriter& out) {
  const auto status = out.Label("status", Name(group.status));
  out.Write(1);
}

// PromQL can add labels that it cannot name only to a series with the same group and topic.
void TopicInfo(const GroupReport& group, SeriesWriter& out) {
  if (!group.labels) return;
  const auto labels = out.Label(group.labels.get());
  Topics<[](const TopicLag&) { return 1; }>(group, out);
}

void DiagnosisInfo(const GroupReport& group, SeriesWriter& out) {
  if (!group.diagnosis) return;
  const Diagnosis& diagnosis = *group.diagnosis;
  const std::string number = diagnosis.partition ? std::to_string(*diagnosis.partition) : "";
  const auto cause = out.Label("cause", Name(diagnosis.cause));
  const auto topic = out.LabelIfAny("topic", diagnosis.topic);
  const auto partition = out.LabelIfAny("partition", number);
  const auto client = out.LabelIfAny("client_id", diagnosis.client_id);
  const auto host = out.LabelIfAny("client_host", diagnosis.client_host);
  out.Write(1);
}

void MemberChanges(const GroupReport& group, SeriesWriter& out) {
  if (!group.member_counters) return;
  for (const auto& [change, count] : {std::pair("joined", group.member_counters->joined),
                                      std::pair("left", group.member_counters->left)}) {
    const auto label = out.Label("change", change);
    out.Write(count);
  }
}

void PartitionMoves(const GroupReport& group, SeriesWriter& out) {
  if (group.member_counters) out.Write(group.member_counters->partition_moves);
}

void RebalancingTime(const GroupReport& group, SeriesWriter& out) {
  if (group.member_counters) out.Write(Seconds(group.member_counters->rebalancing));
}

constexpr Metric kMetrics[] = {
    {"kafka_brokers", "Brokers in the cluster.", BrokerCount, Detail::kTopic, kExporter},
    {"kafka_broker_info", "A broker's id and advertised address.", BrokerInfo, Detail::kTopic,
     kExporter},
    {"kafka_topic_partitions", "Partitions of the topic.", PerTopic<PartitionCount>, Detail::kTopic,
     kExporter},
    {"kafka_topic_unknown_partitions", "Partitions whose end the last poll could not read.",
     PerTopic<UnknownPartitions>},
    {"kafka_topic_last_write_timestamp_seconds", "When an end was last seen to rise.",
     PerTopic<LastWrite>},
    {"kafka_topic_silent", "1 if the topic was written steadily, and that has stopped.",
     PerTopic<Silent>},
    {"kafka_topic_partition_current_offset", "The high watermark.",
     PerTopic<Partitions<&PartitionReport::end>>, Detail::kPartition, kExporter},
    {"kafka_topic_partition_oldest_offset", "The first offset still in the log.",
     PerTopic<Partitions<&PartitionReport::start>>, Detail::kPartition, kExporter},
    {"kafka_topic_partition_leader", "The id of the leading broker.",
     PerTopic<Placements<&Placement::leader>>, Detail::kPartition, kExporter},
    {"kafka_topic_partition_replicas", "Replicas of the partition.",
     PerTopic<Placements<&Placement::replicas>>, Detail::kPartition, kExporter},
    {"kafka_topic_partition_in_sync_replica", "Replicas that are in sync.",
     PerTopic<Placements<&Placement::in_sync>>, Detail::kPartition, kExporter},
    {"kafka_topic_partition_leader_is_preferred", "1 if the first replica leads.",
     PerTopic<Placements<&Placement::leader_is_preferred>>, Detail::kPartition, kExporter},
    {"kafka_topic_partition_under_replicated_partition", "1 if some replica is out of sync.",
     PerTopic<Placements<UnderReplicated>>, Detail::kPartition, kExporter},

    {"kafka_consumergroup_current_offset", "The committed offset.",
     PerGroup<Topics<Rows<&PartitionLag::committed>>>, Detail::kPartition, kExporter},
    {"kafka_consumergroup_lag", "Offsets between the commit and the high watermark.",
     PerGroup<Topics<Rows<&PartitionLag::lag>>>, Detail::kPartition, kExporter},
    {"kafka_consumergroupzookeeper_lag_zookeeper", "The lag of a group with offsets in ZooKeeper.",
     ZooKeeperLag, Detail::kPartition, kExporter},
    {"kafka_consumergroup_partition_lag_seconds",
     "How long the partition's oldest unread record has waited.",
     PerGroup<Topics<Rows<&PartitionLag::seconds>>>, Detail::kFull, kExporter},
    {"kafka_consumergroup_partition_owner_info", "The member that owns the partition.",
     PerGroup<RowsWithOwners<OwnerInfo>>, Detail::kFull, kExporter},

    {"kafka_consumergroup_current_offset_sum", "The sum of the committed offsets.",
     PerGroup<Topics<&TopicLag::committed_sum>>, Detail::kTopic, kExporter},
    {"kafka_consumergroup_lag_sum", "Lag summed over the known partitions.",
     PerGroup<Topics<&TopicLag::lag_sum>>, Detail::kTopic, kExporter},
    {"kafka_consumergroup_lag_max", "The worst partition's lag.",
     PerGroup<Topics<&TopicLag::lag_max>>},
    {"kafka_consumergroup_lag_seconds", "How long the oldest unread record has waited.",
     PerGroup<Topics<&TopicLag::seconds>>},
    {"kafka_consumergroup_lag_uncertainty_seconds",
     "The true lag in seconds is within this of the reported one.",
     PerGroup<Topics<&TopicLag::uncertainty_seconds>>},
    {"kafka_consumergroup_last_progress_timestamp_seconds", "When a commit was last seen to move.",
     PerGroup<Topics<LastProgress>>},
    {"kafka_consumergroup_catchup_seconds",
     "Time to reach the end at the present rates, while lag shrinks.",
     PerGroup<Topics<&TopicLag::catchup_seconds>>},
    {"kafka_consumergroup_retention_headroom_seconds",
     "Time until retention can delete unread records.",
     PerGroup<Topics<&TopicLag::retention_headroom_seconds>>},
    {"kafka_consumergroup_lost_offsets", "Offsets that were deleted before they were read.",
     PerGroup<Topics<LostOffsets>>},
    {"kafka_consumergroup_missed_offsets_total",
     "Offsets that were deleted unread, or that the commit very probably jumped over.",
     PerGroup<Topics<Missed<0>>>, Detail::kTopic, std::nullopt, PerGroup<Topics<Missed<1>>>},
    {"kafka_consumergroup_late_seconds", "The lag in seconds, while it is above the group's limit.",
     PerGroup<Topics<LateSeconds>>},
    {"kafka_consumergroup_blocking_transaction_offset",
     "The first offset of the transaction that has kept the group waiting for too long.",
     PerGroup<Topics<BlockingTransaction>>},
    {"kafka_consumergroup_flagged_partitions", "Partitions whose numbers are missing or need care.",
     PerGroup<Topics<FlaggedPartitions>>},
    {"kafka_consumergroup_topic_info", "The labels set for the group, on each of its topics.",
     PerGroup<TopicInfo>},
    {"kafka_consumergroup_topic_ignored", "1 if the group's status leaves this topic out.",
     PerGroup<Topics<Ignored>>},
    {"kafka_consumergroup_topic_left", "1 if that is because the group no longer reads it.",
     PerGroup<Topics<Left>>},

    {"kafka_consumergroup_members", "Members of the group.", PerGroup<NumberOfMembers>,
     Detail::kTopic, kExporter},
    {"kafka_consumergroup_info", "The group's protocol, and the labels set for it.",
     PerGroup<GroupInfo>},
    {"kafka_consumergroup_state", "The state that the coordinator reports.",
     PerGroup<StateOfGroup>},
    {"kafka_consumergroup_status", "The worst status that applies.", PerGroup<StatusOfGroup>},
    {"kafka_consumergroup_diagnosis_info", "The cause of the group's trouble, and its culprit.",
     PerGroup<DiagnosisInfo>},
    {"kafka_consumergroup_consumers_needed", "Members that would hold the group within its target.",
     PerGroup<&GroupReport::consumers_needed>},
    {"kafka_consumergroup_unmeasured",
     "1 if the status is unknown, and time alone will not mend that.", PerGroup<Unmeasured>},
    {"kafka_consumergroup_standstill_seconds",
     "How long a commit has surely stood still with readable backlog.",
     PerGroup<OfStandstill<LengthSeconds>>},
    {"kafka_consumergroup_standstill_grace_seconds", "How long that commit may stand still.",
     PerGroup<OfStandstill<GraceSeconds>>},
    {"kafka_consumergroup_standstill_backlog_seconds",
     "The age of its backlog, if it has stood still since lagwatch first saw it.",
     PerGroup<OfStandstill<&Standstill::inherited_seconds>>},
    {"kafka_consumergroup_standstill_lag", "The largest lag behind any commit that stands still.",
     PerGroup<OfStandstill<&Standstill::lag>>},
    {"kafka_consumergroup_usage", "The best reason to think that someone relies on the group.",
     PerGroup<UsageOfGroup>},
    {"kafka_consumergroup_running_seconds", "How long the latest run has lasted without a pause.",
     PerGroup<RunningTime>},
    {"kafka_consumergroup_usual_pause_seconds", "How long the group habitually pauses.",
     PerGroup<UsualPause>},
    {"kafka_consumergroup_active_until_timestamp_seconds",
     "When the group becomes inactive, unless it shows life before.", PerGroup<ActiveUntil>},
    {"kafka_consumergroup_failed_starts", "Times that its members came and went without a commit.",
     PerGroup<FailedStarts>},
    {"kafka_consumergroup_idle_members", "Members that own no partition.",
     PerGroup<&GroupReport::idle_members>},
    {"kafka_consumergroup_rebalances_total", "Rebalances since lagwatch first saw the group.",
     PerGroup<&GroupReport::rebalances>},
    {"kafka_consumergroup_rewinds_total", "Polls in which a commit moved backwards.",
     PerGroup<&GroupReport::rewinds>},
    {"kafka_consumergroup_member_changes_total", "Members seen to join or leave between polls.",
     PerGroup<MemberChanges>},
    {"kafka_consumergroup_partition_moves_total",
     "Partitions seen to pass from one member to another.", PerGroup<PartitionMoves>},
    {"kafka_consumergroup_rebalancing_seconds_total",
     "Time for which the group was seen rebalancing.", PerGroup<RebalancingTime>},

    {"kafka_partition_latest_offset", "The high watermark.",
     PerTopic<Partitions<&PartitionReport::end>>, Detail::kPartition, kLagExporter},
    {"kafka_partition_earliest_offset", "The first offset still in the log.",
     PerTopic<Partitions<&PartitionReport::start>>, Detail::kPartition, kLagExporter},
    {"kafka_consumergroup_group_offset", "The committed offset.",
     PerGroup<RowsWithOwners<LagExporterRow<&PartitionLag::committed>>, kLagExporter>,
     Detail::kPartition, kLagExporter},
    {"kafka_consumergroup_group_lag", "Offsets between the commit and the high watermark.",
     PerGroup<RowsWithOwners<LagExporterRow<&PartitionLag::lag>>, kLagExporter>, Detail::kPartition,
     kLagExporter},
    {"kafka_consumergroup_group_lag_seconds",
     "How long the partition's oldest unread record has waited.",
     PerGroup<RowsWithOwners<LagExporterRow<&PartitionLag::seconds>>, kLagExporter>,
     Detail::kPartition, kLagExporter},
    {"kafka_consumergroup_group_topic_sum_lag", "Lag summed over the known partitions.",
     PerGroup<Topics<&TopicLag::lag_sum>, kLagExporter>, Detail::kTopic, kLagExporter},
    {"kafka_consumergroup_group_sum_lag", "Lag summed over all the group's topics.",
     PerGroup<&GroupReport::lag_sum, kLagExporter>, Detail::kTopic, kLagExporter},
    {"kafka_consumergroup_group_max_lag", "The worst lag on any of the group's topics.",
     PerGroup<&GroupReport::lag_max, kLagExporter>, Detail::kTopic, kLagExporter},
    {"kafka_consumergroup_group_max_lag_seconds",
     "The worst lag in seconds on any of the group's topics.",
     PerGroup<&GroupReport::seconds, kLagExporter>, Detail::kTopic, kLagExporter},
    {"kafka_consumergroup_poll_time_ms", "How long the last poll took.", PollTime, Detail::kTopic,
     kLagExporter},
};

}  // namespace

bool Metric::ServedWith(const config::Metrics& settings) const {
  if (only_with && only_with != settings.names) return false;
  if (settings.include && !settings.include->Matches(name)) return false;
  // Only a group's partition can be in trouble. Those are few, so each has all its series.
  if (settings.detail == Detail::kTroubled && name.starts_with("kafka_consumergroup")) return true;
  return settings.detail >= least_detail;
}

std::span<const Metric> KafkaMetrics() { return kMetrics; }

}  // namespace lagwatch::render
