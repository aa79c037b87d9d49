// A consumer group as its coordinator describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/interned_string.h"
#include "model/packed_rows.h"
#include "model/units.h"

namespace lagwatch {

enum class GroupState : std::uint8_t {
  kUnknown,
  kStable,
  kRebalancing,
  kEmpty,
  kNotReady,  // A streams group has members, and cannot give them tasks.
};

std::string_view Name(GroupState state);

// It has members, and their partitions are not settled.
constexpr bool AwaitsAssignment(GroupState state) {
  return state == GroupState::kRebalancing || state == GroupState::kNotReady;
}

constexpr bool HasMembers(GroupState state) {
  return state == GroupState::kStable || AwaitsAssignment(state);
}

inline constexpr std::string_view kOffsetsTopic = "__consumer_offsets";

// Values of a group's `protocol`. Others, such as Kafka Connect's `connect`, are the client's own.
inline constexpr std::string_view kClassicProtocol = "classic";
inline constexpr std::string_view kConsumerProtocol = "consumer";
inline constexpr std::string_view kStreamsProtocol = "streams";
inline constexpr std::string_view kShareProtocol = "share";
inline constexpr std::string_view kNoProtocol = "none";  // Commits without joining.

struct Assignment {
  InternedString topic;
  std::vector<PartitionId> partitions;  // Ascending.

  bool operator==(const Assignment&) const = default;
};

struct Member {
  InternedString id;
  InternedString instance_id;  // Empty unless the member is static.
  InternedString client_id;
  InternedString host;
  std::vector<Assignment> assignments;  // By topic.

  // A static member gets a new id at each restart, and is still the same member.
  [[nodiscard]] const InternedString& Identity() const {
    return instance_id.empty() ? id : instance_id;
  }
  bool operator==(const Member&) const = default;
};

struct Membership {
  GroupState state = GroupState::kUnknown;
  std::vector<Member> members;  // By identity.
  // False where members share out something other than partitions, as Connect workers do.
  bool assigns_partitions = true;
  bool shares_partitions = false;  // In a share group, several members may have the same one.
  // Why a streams group is not ready, if that is the reason. Its source topics come first.
  std::vector<std::string> missing_topics;

  bool operator==(const Membership&) const = default;
};

struct Commit {
  PartitionId partition = 0;
  Offset offset{};  // A share group's is its start offset.
  // Only a share group has it. Where the broker did not tell it, the start offset may be old.
  Maybe<OffsetCount> share_lag;

  static auto Fields(auto& row) {
    auto& [a, b, c] = row;
    return std::tie(a, b, c);
  }
  bool operator==(const Commit&) const = default;
};

struct TopicCommits {
  InternedString topic;
  PackedRows<Commit> commits;
  TopicId share_topic_id{};  // Only a share group has it.

  bool operator==(const TopicCommits&) const = default;
};

using Commits = std::vector<TopicCommits>;  // By topic.

using TopicNames = std::set<std::string, std::less<>>;

std::size_t CountCommits(const Commits& commits);

// Both give nothing if `commits` is null, or has none there.
const TopicCommits* FindTopic(const Commits* commits, std::string_view topic);
Maybe<Offset> FindCommit(const TopicCommits* topic, PartitionId partition);

// Calls `visit` with each topic that a group has commits on, owns or waits for, perhaps more than
// once. Either may be null.
template <typename Visit>
void ForEachTopic(const Commits* commits, const Membership* membership, Visit visit) {
  if (commits != nullptr) {
    for (const TopicCommits& topic : *commits) visit(topic.topic.View());
  }
  if (membership == nullptr) return;
  for (const std::string_view topic : membership->missing_topics) visit(topic);
  for (const Member& member : membership->members) {
    for (const Assignment& owned : member.assignments) visit(owned.topic.View());
  }
}

// Puts members, their topics and their partitions in the order stated above.
void Sort(Membership& membership);

// The partition of __consumer_offsets that holds `group`. Its leader is the group's coordinator.
PartitionId OffsetsPartitionOf(std::string_view group, PartitionId partition_count);

}  // namespace lagwatch
