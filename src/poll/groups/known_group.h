// What the poller remembers of a group between polls, and how each state follows from the last.
// Plain values and pure functions, used on the cluster's thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "kafka/error.h"
#include "model/group.h"
#include "model/on_demand.h"
#include "model/units.h"

namespace lagwatch::poll {

// One spell of one broker as a group's coordinator.
struct CoordinatorTerm {
  BrokerId broker{};
  // Of the group's partition of __consumer_offsets, if that is known. It shows a partition that
  // moved away and back between two polls.
  std::int32_t leader_epoch = -1;

  bool operator==(const CoordinatorTerm&) const = default;
};

// Whose word on the group is believed.
//
// A new coordinator answers as of its own high watermark, which at first lacks the last commits
// that its predecessor acknowledged. For that time it also refuses to tell where its log ends.
struct CoordinatorTrust {
  enum class State : std::uint8_t {
    kNobody,      // No broker has answered for the group yet.
    kBelieved,    // The broker of `term` has, and is believed.
    kCatchingUp,  // It has taken over, and may not have caught up.
  };

  State state = State::kNobody;
  CoordinatorTerm term;
  Instant took_over;

  [[nodiscard]] bool Believes(CoordinatorTerm other) const {
    return state == State::kBelieved && term == other;
  }
};

// What speaks for or against one answer with a group's commits.
struct CoordinatorEvidence {
  // From the ends of __consumer_offsets, asked for just before the commits.
  enum class Log : std::uint8_t {
    kCaughtUp,  // It told the end of the partition to which Kafka's hash puts the group.
    kBehind,    // It leads none, or did not tell the end of one that it leads.
    kUnknown,   // The topic is hidden, or the cluster has another hash.
  };

  CoordinatorTerm term;
  Instant time;
  Log log = Log::kUnknown;
  bool goes_back = false;  // Some commit is lower than the one that was last believed.
};

// By Kafka's defaults, a follower that holds the high watermark back is dropped within this time.
inline constexpr Duration kLongestCatchUp = std::chrono::seconds(45);

CoordinatorTrust Next(CoordinatorTrust trust, const CoordinatorEvidence& evidence);

// Whether the part of __consumer_offsets that is followed really holds the group's records. It does
// not where brokers keep groups elsewhere, or place them by another hash.
enum class LogCoverage : std::uint8_t {
  kAssumed,      // Nothing has shown either way.
  kAwaited,      // The group has changed, so a record of it must turn up.
  kSeen,         // One has.
  kMissing,      // None did.
  kUndecodable,  // Its last generation could not be read.
};

enum class LogObservation : std::uint8_t {
  kGroupChanged,
  kReadToEnd,  // All that was in the log at the last poll has been read.
  kRecordRead,
  kGenerationRead,
  kGenerationUndecodable,
  kFollowingStopped,
};

LogCoverage Next(LogCoverage coverage, LogObservation observation);

constexpr bool IsCovered(LogCoverage coverage) {
  return coverage != LogCoverage::kMissing && coverage != LogCoverage::kUndecodable;
}

// A question that would fail again if it were asked soon: it is denied, or its answer is too large.
struct Refusal {
  kafka::Error error = kafka::Error::kNone;
  Instant retry_at = Instant::min();
};

// Requests about a group that are put off, and until when. Few groups have any.
struct Backoffs {
  Refusal commits;
  Refusal members;
  Instant next_search = Instant::min();
  // The group did not fit under the cap on series. Until this time it is not asked for, unless it
  // gets its first members.
  Instant left_out_until = Instant::min();
  bool left_out_with_members = false;
};

struct KnownGroup {
  InternedString id;        // The bytes that brokers know it by; its name, if they are valid UTF-8.
  InternedString protocol;  // Empty until a broker has told.
  // Whoever last listed it or answered for it.
  Maybe<BrokerId> coordinator;
  PartitionId log_partition = 0;  // By Kafka's hash, so only a guess.
  CoordinatorTrust trust;
  LogCoverage coverage = LogCoverage::kAssumed;
  bool holds_up_others = false;  // Until its share offsets are next told.

  // The last that were believed.
  Maybe<std::int32_t> epoch;
  std::shared_ptr<const Commits> commits;
  std::shared_ptr<const Membership> membership;
  Instant commits_read;
  Instant members_read;

  Instant last_answered = Instant::min();  // Believed or not.
  OnDemand<Backoffs> backoffs;
};

using KnownGroups = std::map<InternedString, KnownGroup, std::less<>>;  // By name.

}  // namespace lagwatch::poll
