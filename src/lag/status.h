// The rules that turn facts about a group into one status, which is `unknown` where the facts do
// not suffice. Pure functions, for any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "lag/group_settings.h"
#include "lag/trend.h"
#include "model/report.h"

namespace lagwatch::lag {

// One partition's readable backlog, behind a commit that does not get on.
struct Wait {
  Duration watched{};
  Duration length{};  // Longer than `watched` where other partitions vouch for the backlog's age.
  Duration grace{};
  Maybe<double> inherited_seconds;  // As in Standstill.
  bool stalled = false;
  bool looping = false;
  bool ownerless = false;  // No member has the partition, though the group may have members.
  std::optional<PartitionLag> left_behind;  // Set where a share group goes on past this record.

  [[nodiscard]] double MostSeconds() const {
    return std::max(Seconds(length), inherited_seconds.Or(0));
  }
  [[nodiscard]] bool IsWorseThan(const Wait& other) const;
};

// What the rules need to know about one topic beyond its reported numbers.
struct TopicFacts {
  const TopicLag* lag = nullptr;
  std::optional<Wait> worst_wait;
  // These count partitions. The first three are among those flagged as stalled.
  std::int32_t stalled_unowned = 0;
  std::int32_t stalled_unread = 0;
  std::int32_t looping = 0;
  std::int32_t blocked = 0;
  std::int32_t unread_waiting = 0;   // Records wait there, within the grace period.
  std::int32_t earlier_records = 0;  // See Backlog::kEarlierRecords.
  std::int32_t undecided = 0;
  std::int32_t lag_untold = 0;   // As in Reading.
  OffsetCount standing_lag = 0;  // As in Standstill.
  Duration grace{};
  double readable_seconds = 0;  // The lag in seconds, without what a transaction holds back.
  Trend::Direction direction = Trend::Direction::kUnseen;
  bool has_records = false;  // In a partition without a commit.
  bool clear = false;        // Nothing waits, is lost or is unknown.
  bool left = false;         // Nobody has read its backlog for so long that nobody will.
};

struct GroupFacts {
  const GroupReport* report = nullptr;
  const GroupSettings* settings = nullptr;
  bool commits_fresh = false;
  bool has_members = false;
  bool members_just_came = false;  // To a group that was stopped. They may crash again.
  bool inactive = false;
  bool rebalancing_since_first_seen = false;
  std::optional<Duration> since_progress;
  Duration rebalancing_for{};
  std::span<const TopicFacts> topics;  // Without those that are ignored.
};

struct Verdict {
  Status status = Status::kOk;
  std::optional<Flag> unmeasured;  // As in GroupReport.
  InternedString reason;
};

Verdict Judge(const GroupFacts& group);

// None where no backlog has waited for `shortest`.
std::optional<Standstill> FindStandstill(const GroupFacts& group, Duration shortest);

std::string CrashLoopReason(std::int32_t failed_starts);

}  // namespace lagwatch::lag
