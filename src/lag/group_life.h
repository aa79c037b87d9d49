#pragma once

#include <cstdint>

#include "lag/group_settings.h"
#include "lag/pauses.h"
#include "model/report.h"
#include "model/units.h"

namespace lagwatch::lag {

// Learns how a group runs: all the time, on a schedule, briefly, or not at all. For the
// calculator's thread.
//
// deploy/prometheus/rules.yml carries what this learns over the lives of many lagwatch processes.
class GroupLife {
 public:
  // What one poll showed, on the topics that count.
  struct Observation {
    Instant now;
    Duration poll_interval{};
    bool has_members = false;
    bool joins = false;  // It has members when it runs.
    bool is_tool = false;
    bool has_commits = false;
    bool moved = false;      // Some commit did.
    bool clear = false;      // Nothing is known to be waiting, and nothing is unknown.
    Duration ended_pause{};  // The longest wait that those commits ended.
    Duration backlog_age{};
    Duration longest_wait{};  // That has not ended.
    Duration stalled_with_members{};
  };

  // Counts how often members join and leave again before the group's first commit: a crash loop.
  class FailedStarts {
   public:
    // `share` is how much of the group has left since the last poll, from 0 to 1.
    void Note(Instant now, double share);
    [[nodiscard]] bool AnyLately(Instant now) const;
    // Zero unless it is a loop.
    [[nodiscard]] std::int32_t Count(Instant now) const;

   private:
    double count_ = 0;
    Instant last_;
  };

  // `started` is the minimum for a group that was there before lagwatch.
  explicit GroupLife(Instant started) : started_(started) {}

  // Call for each poll that read the group.
  void Note(const Observation& seen, const GroupSettings& settings);

  [[nodiscard]] bool IsTool() const { return is_tool_; }
  [[nodiscard]] Instant Started() const { return started_; }
  [[nodiscard]] Usage GetUsage(const GroupSettings& settings) const {
    return settings.expected ? Usage::kExpected : usage_;
  }
  [[nodiscard]] Duration UsualPause() const;  // Zero without such a habit.
  // How long its backlog may go unread before nobody is taken to run it any more.
  [[nodiscard]] Duration InactiveAfter(const GroupSettings& settings) const;
  [[nodiscard]] Maybe<Instant> LastProgress() const { return runs_->last_progress; }
  // When it last had members, or moved a commit.
  [[nodiscard]] Maybe<Instant> LastAlive() const { return runs_->last_alive; }
  [[nodiscard]] GroupLifeReport MakeReport(const GroupSettings& settings, Moment now) const;

  FailedStarts failed_starts;

 private:
  void NoteRun(const Observation& seen, const GroupSettings& settings);
  void NotePause(const Observation& seen, const GroupSettings& settings);
  [[nodiscard]] Usage EarnedUsage(const Observation& seen, const GroupSettings& settings) const;

  // Of a group that has been seen with members, or to commit.
  struct Runs {
    Duration running{};  // Since the last pause.
    // How long the group has been ready to read, since its last pause that was long enough to be a
    // stall. If it commits promptly when a record comes, the quiet time before counts too, with or
    // without members.
    Duration on_duty{};
    Maybe<Instant> first_alive;
    Maybe<Instant> last_alive;
    Maybe<Instant> last_running;  // Alive, with no backlog in a long wait.
    Maybe<Instant> last_progress;
    OnDemand<Pauses> pauses;
  };

  Instant started_;
  // It never weakens: an outage does not make a service an experiment.
  Usage usage_ = Usage::kNone;
  bool is_tool_ = false;
  bool has_commits_ = false;
  Duration idle_{};         // Without members and backlog, since the last commit.
  Duration opening_age_{};  // Of the backlog at the start of this run. A job's is old.
  Maybe<Instant> last_poll_;
  Maybe<Instant> last_clear_;
  OnDemand<Runs> runs_;
};

// Whether the group is one of Kafka's command-line consumers, which people run and close at will.
bool IsCommandLineTool(std::string_view group, const Membership* membership);

}  // namespace lagwatch::lag
