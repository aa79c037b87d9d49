#include "simulated_cluster.h"

#include <absl/strings/str_cat.h>

#include <memory>

#include "kafka/protocol/share_groups.h"
#include "kafka/protocol/streams_groups.h"
#include "model/text.h"

namespace lagwatch::poll::simulation {
namespace {

void WriteRecord(SimulatedCluster& cluster, const std::string& id, bool tombstone) {
  const SimulatedGroup& group = cluster.groups.at(id);
  if (group.kind == Kind::kCommitsOnly) return;
  EpochEvent event{.group = ValidText(id), .written = WallTime(cluster.now.time_since_epoch())};
  if (group.kind == Kind::kConsumer) event.kind = EpochEvent::Kind::kConsumer;
  if (group.kind == Kind::kShare) event.kind = EpochEvent::Kind::kShare;
  if (group.kind == Kind::kStreams) event.kind = EpochEvent::Kind::kStreams;
  if (!tombstone) event.epoch = group.generation;
  if (!tombstone && group.kind == Kind::kClassic)
    event.membership = std::make_shared<const Membership>(cluster.MembersOf(group));
  cluster.records.push_back({cluster.PartitionOf(id), cluster.now, id, std::move(event)});
}

}  // namespace

SimulatedCluster::SimulatedCluster(int broker_count) {
  for (int id = 1; id <= broker_count; ++id) brokers[BrokerId{id}];
  for (int partition = 0; partition < 6; ++partition)
    log.push_back({.leader = BrokerId{(partition % broker_count) + 1}});
}

void SimulatedCluster::CreateTopic(const std::string& name, int partitions) {
  SimulatedTopic& topic = topics[name] = {.id = {1, ++lives}, .created = now};
  for (int partition = 0; partition < partitions; ++partition)
    topic.leaders.push_back(BrokerId{(partition % static_cast<int>(brokers.size())) + 1});
}

void SimulatedCluster::DeleteTopic(const std::string& name) { topics.erase(name); }

void SimulatedCluster::CreateGroup(const std::string& id, SimulatedGroup group) {
  if (group.kind == Kind::kCommitsOnly) group.members = 0;
  group.life = ++lives;
  groups[id] = std::move(group);
  WriteRecord(*this, id, false);
}

void SimulatedCluster::DeleteGroup(const std::string& id) {
  if (groups.at(id).members > 0) Rebalance(id, 0);  // Kafka deletes only empty groups.
  WriteRecord(*this, id, true);
  groups.erase(id);
}

void SimulatedCluster::Rebalance(const std::string& id, std::int32_t members) {
  SimulatedGroup& group = groups.at(id);
  group.members = members;
  ++group.generation;
  WriteRecord(*this, id, false);
}

void SimulatedCluster::MoveCoordinators(PartitionId partition, BrokerId to, Duration catch_up) {
  LogPartition& moving = log.at(partition);
  moving = {to, moving.leader_epoch + 1, now, now + catch_up};
}

void SimulatedCluster::OfferOldVersions() {
  newest_versions = {{kafka::Metadata::kApi.key, 5},
                     {kafka::ListOffsets::kApi.key, 2},
                     {kafka::OffsetFetch::kApi.key, 3},
                     {kafka::ListGroups::kApi.key, 1},
                     {kafka::DescribeGroups::kApi.key, 1},
                     {kafka::DescribeConfigs::kApi.key, 0},
                     {kafka::ConsumerGroupDescribe::kApi.key, -1},
                     {kafka::StreamsGroupDescribe::kApi.key, -1},
                     {kafka::ShareGroupDescribe::kApi.key, -1},
                     {kafka::DescribeShareGroupOffsets::kApi.key, -1}};
}

PartitionId SimulatedCluster::PartitionOf(const std::string& group) const {
  const PartitionId count = hashed_partitions.value_or(static_cast<PartitionId>(log.size()));
  return OffsetsPartitionOf(other_hash ? group + group : group, count);
}

Commits SimulatedCluster::CommitsAt(const SimulatedGroup& group, Instant time) const {
  Commits commits;
  for (const std::string& name : group.topics) {
    const auto topic = topics.find(name);
    if (topic == topics.end()) continue;
    std::vector<Commit> rows;
    const Offset offset = group.fixed_commit.value_or(topic->second.Committed(time));
    for (PartitionId id = 0; std::cmp_less(id, topic->second.leaders.size()); ++id)
      rows.push_back({id, offset});
    commits.push_back({name, PackedRows<Commit>(rows)});
  }
  return commits;
}

// Each generation has new members, and the first of them owns partition 0 of each topic.
Membership SimulatedCluster::MembersOf(const SimulatedGroup& group) const {
  Membership membership{.state = group.members > 0 ? GroupState::kStable : GroupState::kEmpty};
  membership.shares_partitions = group.kind == Kind::kShare;
  membership.assigns_partitions = group.protocol_type == "consumer";
  for (int index = 0; index < group.members; ++index) {
    Member member{.id = absl::StrCat("member-", group.generation, "-", index), .host = "/10.0.0.1"};
    for (const std::string& topic : group.topics) {
      if (index == 0 && membership.assigns_partitions) member.assignments.push_back({topic, {0}});
    }
    membership.members.push_back(std::move(member));
  }
  return membership;
}

Offset SimulatedCluster::LogEnd() const {
  return Offset{log_state == Log::kStaysEmpty ? 0 : (now - kBeginning).count()};
}

}  // namespace lagwatch::poll::simulation
