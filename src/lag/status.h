// The rules that turn facts about a group into one status. Each is a small pure function.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "config/settings.h"
#include "model/report.h"

namespace lagwatch::lag {

// What the rules need to know about one topic beyond its reported numbers.
struct TopicFacts {
  const TopicLag* lag = nullptr;
  std::int32_t stalled_unowned = 0;  // Of the partitions flagged as stalled.
  Duration longest_wait{};
  Duration grace{};
  bool rising = false;
  bool unproven = false;     // Some backlog has been there since it was first seen.
  bool has_records = false;  // In a partition without a commit.
};

struct GroupFacts {
  const GroupReport* report = nullptr;
  config::Thresholds thresholds;
  bool commits_fresh = false;
  std::optional<Duration> since_progress;
  Duration rebalancing_for{};
  std::span<const TopicFacts> topics;  // Without those that a [[group]] table excuses.
};

struct Verdict {
  Status status = Status::kOk;
  std::string reason;
};

Verdict Judge(const GroupFacts& group);

}  // namespace lagwatch::lag
