// What the brokers said in one poll: plain values and no arithmetic.
//
// A sample names every group and topic that is believed to exist, also those that could not be
// refreshed. One that it does not name is confirmed gone. All names are valid UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/group.h"
#include "model/units.h"

namespace lagwatch {

struct Broker {
  BrokerId id{};
  std::string address;     // host:port, as advertised.
  std::optional<bool> up;  // Whether it answers; unknown if it has never been asked.
  bool listed = true;      // False once the cluster has fenced it, while it still holds replicas.
};

struct Placement {
  Maybe<BrokerId> leader;
  std::int16_t replicas = 0;
  std::int16_t in_sync = 0;
  bool leader_is_preferred = false;
};

struct PartitionSample {
  Placement placement;
  Maybe<Offset> start;  // Read before the commits, so a commit below it really was passed.
  Maybe<Offset> end;    // Read after the commits, so it is never behind a true one.
  Instant asked;        // `end` was true at some time between these two.
  Instant answered;
};

struct TopicSample {
  std::string name;
  TopicId id{};
  bool described = true;  // False when the placements are those of an earlier poll.
  bool exported = true;   // False when another shard serves this topic's own series.
  std::vector<PartitionSample> partitions;
};

struct GroupSample {
  InternedString name;
  InternedString protocol;
  // Null when not refreshed. An unchanged answer may be the same object as in the last sample.
  std::shared_ptr<const Commits> commits;
  std::shared_ptr<const Membership> membership;
  // When `commits` were asked for. They were true then or later, so ages are measured to this.
  Instant commits_read;
  // When `membership` was refreshed, unless the group is classic. It rises with each rebalance.
  Maybe<std::int32_t> epoch;
  // The state as listed, which is known for some groups whose members are not.
  GroupState state = GroupState::kUnknown;
  // Whether __consumer_offsets is believed to hold this group's rebalances since the last sample.
  // Its events may come a sample or two late, and the belief may later prove to have been wrong.
  bool followed = false;
};

// A record of __consumer_offsets that sets or removes a group's generation or epoch.
struct EpochEvent {
  enum class Kind : std::uint8_t { kClassic, kConsumer, kStreams, kShare };

  std::string group;
  Kind kind = Kind::kClassic;
  Maybe<std::int32_t> epoch;                     // Unknown for a tombstone.
  WallTime written;                              // By the coordinator's clock.
  std::shared_ptr<const Membership> membership;  // Classic groups only, and if understood.
  std::optional<WallTime> state_changed;         // Likewise, and by the same clock.
};

enum class RebalanceSource : std::uint8_t { kNone, kPoll, kLog };

std::string_view Name(RebalanceSource source);

struct Sample {
  Moment taken;                     // When the poll ended.
  Duration duration{};              // How long it took.
  Duration throttled{};             // What quotas made lagwatch wait since the last sample.
  bool answered = false;            // Some broker answered.
  bool exports_brokers = true;      // False on all shards but one.
  std::vector<Broker> brokers;      // By id.
  std::vector<TopicSample> topics;  // By name.
  std::vector<GroupSample> groups;  // By name.
  // Sorted. Named with --group or `expected`, and confirmed not to exist.
  std::vector<std::string> absent_groups;
  RebalanceSource rebalance_source = RebalanceSource::kPoll;
  std::vector<EpochEvent> epoch_events;  // Each group's in log order.
  std::size_t dropped_groups = 0;        // Left out because a cap was reached.
};

}  // namespace lagwatch
