// The lists within one group: its topics, partitions and members. Rows point into the group's
// report, which must outlive them. Pure functions, for any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "model/report.h"
#include "render/listing.h"

namespace lagwatch::render {

struct GroupTopicRow {
  const TopicLag* topic = nullptr;
  bool blamed = false;  // The group's diagnosis names it.
};

struct PartitionRow {
  const TopicLag* topic = nullptr;
  PartitionLag partition;
  const Member* owner = nullptr;  // May be null.
  bool blamed = false;
  bool owner_blamed = false;
};

// Its lag is that of the partitions that it owns, so the members of a share group have none.
struct MemberRow {
  const Member* member = nullptr;
  Maybe<OffsetCount> lag;
  Maybe<float> seconds;
  Maybe<std::int32_t> partition_count;
  bool seconds_are_lower_bound = false;
  bool stalled = false;  // Some partition of it is.
  bool blamed = false;
};

// The first of each is the default. The order named "trouble" depends on no running figure, so that
// its pages hold each row once.
std::span<const Order<GroupTopicRow>> GroupTopicOrders();
std::span<const Order<PartitionRow>> PartitionOrders();
std::span<const Order<MemberRow>> MemberOrders();

Listed<GroupTopicRow> ListGroupTopics(const GroupReport& group,
                                      const ListQuery<GroupTopicRow>& query);
Listed<PartitionRow> ListPartitions(const GroupReport& group, const ListQuery<PartitionRow>& query);
// None where the members are unknown.
std::optional<Listed<MemberRow>> ListMembers(const GroupReport& group,
                                             const ListQuery<MemberRow>& query);

// Those that lose data or stand still, then by lag in seconds, by lag, and by topic and number.
Listed<PartitionRow> PartitionsWorstFirst(const GroupReport& group);

// The topic with the oldest of the transactions that block the group; null if none does.
const TopicLag* LongestBlocked(const GroupReport& group);

// Whether the true lag in seconds may be any amount above the reported one.
bool SecondsAreLowerBound(const PartitionRow& row);
// Offsets between its commit and the log's start, if the start has passed the commit.
Maybe<OffsetCount> OffsetsBehindLog(const Report& report, const PartitionRow& row);

}  // namespace lagwatch::render
