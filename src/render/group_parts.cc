#include "render/group_parts.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "model/report_queries.h"
#include "model/unknown_lag.h"
#include "render/group_list.h"
#include "render/spelling.h"

namespace lagwatch::render {
namespace {

bool GroupTopicNameBefore(const GroupTopicRow& a, const GroupTopicRow& b) {
  return NameBefore(a.topic->topic, b.topic->topic);
}

bool GroupTopicTroubleBefore(const GroupTopicRow& a, const GroupTopicRow& b) {
  const auto weight = [](const GroupTopicRow& row) {
    const TopicLag& topic = *row.topic;
    return std::tuple(row.blamed, topic.lost_offsets > 0 || topic.missed,
                      topic.Flagged(Flag::kStalled) > 0, !topic.ignored);
  };
  return weight(a) != weight(b) ? weight(a) > weight(b) : GroupTopicNameBefore(a, b);
}

constexpr Order<GroupTopicRow> kGroupTopicOrders[] = {
    {"name", GroupTopicNameBefore},
    {"trouble", GroupTopicTroubleBefore},
    LargestFirst<GroupTopicRow, [](const GroupTopicRow& row) { return row.topic->seconds; }>(
        "lag_seconds"),
    LargestFirst<GroupTopicRow, [](const GroupTopicRow& row) { return row.topic->lag_sum; }>("lag"),
};

bool PartitionIsWorse(const PartitionRow& a, const PartitionRow& b) {
  const auto weight = [](const PartitionLag& lag) {
    return std::tuple(lag.flags.Has(Flag::kBehindLog), lag.flags.Has(Flag::kStalled), lag.seconds,
                      lag.lag);
  };
  return weight(a.partition) > weight(b.partition);
}

bool PartitionNameBefore(const PartitionRow& a, const PartitionRow& b) {
  if (a.topic == b.topic) return a.partition.partition < b.partition.partition;
  if (NameBefore(a.topic->topic, b.topic->topic)) return true;
  return !NameBefore(b.topic->topic, a.topic->topic) && a.topic < b.topic;
}

bool PartitionTroubleBefore(const PartitionRow& a, const PartitionRow& b) {
  const auto weight = [](const PartitionRow& row) {
    const Flags flags = row.partition.flags;
    return std::tuple(row.blamed, flags.Has(Flag::kBehindLog), flags.Has(Flag::kStalled),
                      row.owner_blamed, flags.Has(Flag::kUnread));
  };
  return weight(a) != weight(b) ? weight(a) > weight(b) : PartitionNameBefore(a, b);
}

constexpr Order<PartitionRow> kPartitionOrders[] = {
    {"worst", PartitionIsWorse},
    {"trouble", PartitionTroubleBefore},
    {"name", PartitionNameBefore},
    LargestFirst<PartitionRow, [](const PartitionRow& row) { return row.partition.seconds; }>(
        "lag_seconds"),
    LargestFirst<PartitionRow, [](const PartitionRow& row) { return row.partition.lag; }>("lag"),
};

bool PartitionMatches(const PartitionRow& row, const Search& search) {
  if (search.IsPartition()) return search.NamesPartition(row.topic->topic, row.partition.partition);
  if (search.IsIn(row.topic->topic)) return true;
  if (row.owner != nullptr && search.IsIn(*row.owner)) return true;
  return std::ranges::any_of(FlagNames(row.partition.flags), [&](std::string_view flag) {
    return search.IsIn(flag) || search.IsIn(absl::StrReplaceAll(flag, {{"_", " "}}));
  });
}

bool MemberNameBefore(const MemberRow& a, const MemberRow& b) {
  if (NameBefore(a.member->client_id, b.member->client_id)) return true;
  if (NameBefore(b.member->client_id, a.member->client_id)) return false;
  return NameBefore(a.member->Identity(), b.member->Identity());
}

bool MemberTroubleBefore(const MemberRow& a, const MemberRow& b) {
  const auto weight = [](const MemberRow& row) {
    return std::tuple(row.blamed, row.stalled, row.partition_count == 0);
  };
  return weight(a) != weight(b) ? weight(a) > weight(b) : MemberNameBefore(a, b);
}

constexpr Order<MemberRow> kMemberOrders[] = {
    {"id"},
    {"trouble", MemberTroubleBefore},
    {"name", MemberNameBefore},
    LargestFirst<MemberRow, &MemberRow::seconds>("lag_seconds"),
    LargestFirst<MemberRow, &MemberRow::lag>("lag"),
    LargestFirst<MemberRow, &MemberRow::partition_count>("partitions"),
};

Maybe<std::int32_t> CountOwned(const Membership& membership, const Member& member) {
  std::size_t count = 0;
  for (const Assignment& assignment : member.assignments) count += assignment.partitions.size();
  // In mid-rebalance a member may only seem to own nothing.
  const bool known =
      membership.assigns_partitions && (count > 0 || membership.state == GroupState::kStable);
  return known ? Maybe(static_cast<std::int32_t>(count)) : std::nullopt;
}

bool BlamesTopic(const GroupReport& group, const TopicLag& topic) {
  return group.diagnosis && group.diagnosis->topic == topic.topic;
}

// A diagnosis names a client and a host, which several members may share.
bool BlamesMember(const GroupReport& group, const Member& member) {
  const Diagnosis* diagnosis = group.diagnosis.get();
  if (diagnosis == nullptr || (diagnosis->client_id.empty() && diagnosis->client_host.empty()))
    return false;
  return diagnosis->client_id == member.client_id &&
         BareHost(diagnosis->client_host) == BareHost(member.host);
}

void AddToOwner(const PartitionRow& row, MemberRow& owner) {
  const PartitionLag& partition = row.partition;
  if (partition.lag) owner.lag = SaturatingSum(owner.lag.Or(0), *partition.lag);
  owner.seconds = std::max(owner.seconds, partition.seconds);
  owner.seconds_are_lower_bound |= SecondsAreLowerBound(row);
  owner.stalled |= partition.flags.Has(Flag::kStalled);
}

}  // namespace

std::span<const Order<GroupTopicRow>> GroupTopicOrders() { return kGroupTopicOrders; }
std::span<const Order<PartitionRow>> PartitionOrders() { return kPartitionOrders; }
std::span<const Order<MemberRow>> MemberOrders() { return kMemberOrders; }

Listed<GroupTopicRow> ListGroupTopics(const GroupReport& group,
                                      const ListQuery<GroupTopicRow>& query) {
  std::vector<GroupTopicRow> rows;
  for (const TopicLag& topic : group.topics) {
    if (query.search.IsIn(topic.topic)) rows.push_back({&topic, BlamesTopic(group, topic)});
  }
  return Rank(rows, query);
}

Listed<PartitionRow> ListPartitions(const GroupReport& group,
                                    const ListQuery<PartitionRow>& query) {
  std::vector<PartitionRow> rows;
  for (const TopicLag& topic : group.topics) {
    const auto blamed = BlamesTopic(group, topic) ? group.diagnosis->partition : std::nullopt;
    for (const PartitionLag& partition : topic.partitions) {
      const Member* owner = FindOwner(group, partition);
      const PartitionRow row{.topic = &topic,
                             .partition = partition,
                             .owner = owner,
                             .blamed = blamed == partition.partition,
                             .owner_blamed = owner != nullptr && BlamesMember(group, *owner)};
      if (PartitionMatches(row, query.search)) rows.push_back(row);
    }
  }
  return Rank(rows, query);
}

std::optional<Listed<MemberRow>> ListMembers(const GroupReport& group,
                                             const ListQuery<MemberRow>& query) {
  if (!group.membership) return std::nullopt;
  std::vector<MemberRow> rows;
  rows.reserve(group.membership->members.size());
  for (const Member& member : group.membership->members) {
    rows.push_back({.member = &member,
                    .partition_count = CountOwned(*group.membership, member),
                    .blamed = BlamesMember(group, member)});
  }
  for (const TopicLag& topic : group.topics) {
    for (const PartitionLag& partition : topic.partitions) {
      if (partition.owner) AddToOwner({&topic, partition}, rows.at(*partition.owner));
    }
  }
  // Of members that look alike, only the one that is furthest behind can be meant.
  const auto culprit = std::ranges::max_element(rows, {}, [](const MemberRow& row) {
    return std::tuple(row.blamed, row.stalled, row.seconds, row.lag);
  });
  for (MemberRow& row : rows) row.blamed &= &row == &*culprit;
  std::erase_if(rows, [&](const MemberRow& row) { return !query.search.IsIn(*row.member); });
  return Rank(rows, query);
}

Listed<PartitionRow> PartitionsWorstFirst(const GroupReport& group) {
  return ListPartitions(group, {.order = PartitionOrders().front()});
}

const TopicLag* LongestBlocked(const GroupReport& group) {
  const TopicLag* longest = nullptr;
  for (const TopicLag& topic : group.topics) {
    if (topic.blocker && (longest == nullptr || topic.blocker->age > longest->blocker->age))
      longest = &topic;
  }
  return longest;
}

bool SecondsAreLowerBound(const PartitionRow& row) {
  return row.partition.seconds > 0.0F && SecondsAreLowerBound(*row.topic);
}

Maybe<OffsetCount> OffsetsBehindLog(const Report& report, const PartitionRow& row) {
  const PartitionLag& partition = row.partition;
  if (!partition.flags.Has(Flag::kBehindLog)) return 0;
  const PartitionReport* log = FindPartition(report, row.topic->topic, partition.partition);
  if (log == nullptr || !log->start || !partition.committed) return std::nullopt;
  return *log->start - *partition.committed;
}

}  // namespace lagwatch::render
