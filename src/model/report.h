// Everything lagwatch knows about one cluster after a poll. It is immutable once published, and
// every output reads it, so no number is computed twice. What is unknown is absent, never a number.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/diagnosis.h"
#include "model/event.h"
#include "model/group.h"
#include "model/interned_string.h"
#include "model/on_demand.h"
#include "model/packed_rows.h"
#include "model/sample.h"
#include "model/units.h"

namespace lagwatch {

using Labels = std::map<std::string, std::string>;

// Why a partition's numbers are missing or need care.
enum class Flag : std::uint8_t {
  kUncommitted,      // Owned, but without a commit.
  kUnowned,          // The group has members and none of them owns it.
  kUnknown,          // This poll could not refresh it.
  kAheadOfLog,       // The commit is past the end.
  kBehindLog,        // The commit is before the start: unread records were deleted.
  kStalled,          // Readable backlog has waited past the grace period.
  kOpenTransaction,  // The consumer waits for a producer's transaction.
  kTrailing,         // The backlog may be nothing but transaction markers.
  kUnread,           // The group reads its topic, and it has neither owner nor commit.
};
inline constexpr std::size_t kFlagCount = 9;

class Flags {
 public:
  void Set(Flag flag) & { bits_ |= Bit(flag); }
  [[nodiscard]] bool Has(Flag flag) const { return (bits_ & Bit(flag)) != 0; }
  [[nodiscard]] bool Any() const { return bits_ != 0; }
  bool operator==(const Flags&) const = default;

 private:
  static std::uint16_t Bit(Flag flag) {
    return static_cast<std::uint16_t>(1U << std::to_underlying(flag));
  }
  std::uint16_t bits_ = 0;
};

// Worst first.
enum class Status : std::uint8_t {
  kDataLoss,
  kMissing,
  kStopped,
  kStalled,
  kBlocked,
  kRebalancing,
  kFallingBehind,
  kUnknown,
  kOk,
  kInactive,
};

inline constexpr int kStatusCount = std::to_underlying(Status::kInactive) + 1;

constexpr bool IsTrouble(Status status) { return status < Status::kUnknown; }

// The best reason to think that someone relies on a group, weakest first. The alert rules remember
// it across restarts of lagwatch, and page by it.
enum class Usage : std::uint8_t {
  kNone,        // It has not been seen to run, or is one of Kafka's command-line tools.
  kBrief,       // It has run, for no longer than a test might.
  kSustained,   // It has run for longer, but may yet turn out to be a job that pauses.
  kContinuous,  // It has run for too long to be such a job.
  kScheduled,   // It pauses and comes back.
  kExpected,    // The settings say that it must exist.
};

std::string_view Name(Flag flag);
std::string_view Name(Status status);
std::string_view Name(Usage usage);

struct PartitionLag {
  Maybe<Offset> committed;
  Maybe<OffsetCount> lag;
  Maybe<float> seconds;
  PartitionId partition = 0;
  Maybe<std::int32_t> owner;  // An index into the group's members. A share group has no owners.
  Flags flags;
  bool served = true;  // False where --metrics.detail=troubled gives it no series.

  static auto Fields(auto& row) {
    auto& [a, b, c, d, e, f, g] = row;
    return std::tie(a, b, c, d, e, f, g);
  }
};

// Offsets that a group will never read.
struct MissedOffsets {
  OffsetCount deleted = 0;  // Before it had read them.
  OffsetCount skipped = 0;  // Its commit very probably jumped over them.

  bool operator==(const MissedOffsets&) const = default;
};

// A transaction that has been open for too long, and that a group waits behind.
struct OpenTransaction {
  PartitionId partition = 0;
  Offset offset{};  // Of its first record.
  Duration age{};   // It has been open for at least this long.
  // These two need optional rights, and are otherwise unknown and empty.
  Maybe<std::int64_t> producer_id;
  std::string transactional_id;
};

// One group on one topic. Sums and maxima cover the known partitions.
struct TopicLag {
  InternedString topic;
  PackedRows<PartitionLag> partitions;
  Maybe<OffsetCount> committed_sum;
  Maybe<OffsetCount> lag_sum;
  Maybe<OffsetCount> lag_max;
  OffsetCount lost_offsets = 0;
  OnDemand<MissedOffsets> missed;        // Since lagwatch first saw the group on this topic.
  OnDemand<MissedOffsets> newly_missed;  // Since the last report.
  Maybe<double> seconds;
  Maybe<double> uncertainty_seconds;  // Infinite while `seconds` is only a lower bound.
  Maybe<float> catchup_seconds;
  Maybe<float> retention_headroom_seconds;
  Maybe<float> produce_rate;  // Offsets a second, over the last few polls.
  Maybe<float> consume_rate;
  Maybe<WallTime> last_progress;
  OnDemand<OpenTransaction> blocker;  // The oldest, if any is as old as blocked-after.
  Maybe<PartitionId> replaying;       // One that is stalled because its commit keeps going back.
  std::array<std::int32_t, kFlagCount> flagged{};  // Partitions, by Flag.
  bool ignored = false;  // Left out of the status: by a [[group]] table, or as the group left it.
  bool left = false;     // The latter.
  bool late = false;     // Readable records have waited for longer than the group's own limit.

  // How many of its partitions have `flag`.
  [[nodiscard]] std::int32_t Flagged(Flag flag) const { return flagged[std::to_underlying(flag)]; }
};

struct Rebalance {
  static constexpr std::size_t kMaxNames = 8;

  WallTime time;
  std::int32_t count = 1;  // Above 1 where several could not be told apart.
  std::int32_t joined_count = 0;
  std::int32_t left_count = 0;
  std::vector<std::string> joined;  // The identities of the first kMaxNames.
  std::vector<std::string> left;
  std::int32_t partitions_moved = 0;
};

// Counted since lagwatch first saw the group with members.
struct MemberCounters {
  std::int64_t joined = 0;
  std::int64_t left = 0;
  std::int64_t partition_moves = 0;
  Duration rebalancing{};
};

// The commit that is nearest to a stall, or furthest into one.
struct Standstill {
  Status status = Status::kStalled;  // What it leads to: stopped, stalled or rebalancing.
  Duration length{};                 // It has surely stood for this long with readable backlog.
  Duration grace{};
  // Where it has stood ever since lagwatch first saw it: the backlog's age, and so the longest
  // that it can have stood. Infinite without a commit, as the backlog's start is then unknown.
  Maybe<double> inherited_seconds;
  OffsetCount lag = 0;  // The largest behind any commit that stands still.
};

// What the alert rules need in order to know a group for longer than one lagwatch process does.
struct GroupLifeReport {
  Usage usage = Usage::kNone;
  std::int32_t failed_starts = 0;  // Above zero only in a crash loop before any commit.
  Duration running{};              // How long its latest run has lasted without a pause.
  Maybe<Duration> usual_pause;
  Maybe<WallTime> active_until;  // Then it is inactive, unless it shows life before.
};

struct GroupReport {
  InternedString name;
  InternedString protocol;
  std::shared_ptr<const Labels> labels;  // From [[group]] tables; may be null.
  GroupState state = GroupState::kUnknown;
  Status status = Status::kUnknown;
  // Why the status is `unknown`, where that needs a person and not just more time.
  std::optional<Flag> unmeasured;
  InternedString reason;                       // The status in plain words; empty for a plain `ok`.
  std::shared_ptr<const Diagnosis> diagnosis;  // Null unless the status is trouble.
  std::optional<Standstill> standstill;
  GroupLifeReport life;
  std::shared_ptr<const Membership> membership;  // Null when the members are unknown.
  Maybe<std::int32_t> idle_members;
  Maybe<std::int32_t> consumers_needed;  // Members that would hold it within its target.
  std::vector<TopicLag> topics;          // By name.
  Maybe<OffsetCount> lag_sum;            // These two are over all topics.
  Maybe<OffsetCount> lag_max;
  Maybe<double> seconds;  // Without the topics that it has left.
  Maybe<std::int64_t> rebalances;
  std::int64_t rewinds = 0;
  OnDemand<MemberCounters> member_counters;  // None until it has been seen with members.
  std::shared_ptr<const std::vector<Rebalance>> recent_rebalances;  // Oldest first; may be null.
};

struct PartitionReport {
  Placement placement;
  Maybe<Offset> start;
  Maybe<Offset> end;
};

struct TopicReport {
  std::string name;
  bool exported = true;                 // False when another shard serves this topic's own series.
  bool described = true;                // False when the placements are too old to show.
  std::int32_t unknown_partitions = 0;  // Those whose end this poll could not refresh.
  std::vector<PartitionReport> partitions;
  Maybe<float> write_rate;             // Offsets a second, over the last few polls.
  std::optional<WallTime> last_write;  // When an end was last seen to rise.
  bool silent = false;                 // It was written steadily, and that has stopped.
};

struct Report {
  Moment taken;
  Duration poll_duration{};
  Duration throttled{};  // What quotas made lagwatch wait since the last report.
  bool up = false;       // The poll got an answer from the cluster.
  std::optional<WallTime> last_success;
  bool exports_brokers = true;  // False on other shards, and when the list is too old to show.
  RebalanceSource rebalance_source = RebalanceSource::kPoll;
  std::size_t dropped_groups = 0;
  // The scope has just changed, or a limit is reached. So a group that is gone may still exist.
  bool may_omit_groups = false;
  std::vector<Broker> brokers;      // By id.
  std::vector<TopicReport> topics;  // By name.
  std::vector<GroupReport> groups;  // By name.
  // The most recent ones, also of earlier polls. Oldest first; may be null.
  std::shared_ptr<const std::vector<std::shared_ptr<const Event>>> events;
};

}  // namespace lagwatch
