#include "lag/group_life.h"

#include <algorithm>
#include <chrono>

namespace lagwatch::lag {
namespace {

constexpr double kStartsOfACrashLoop = 3;
// Kubernetes waits up to five minutes before it starts a container again, and a poll may miss a
// try.
constexpr Duration kLongestBackOff = std::chrono::minutes(15);
// A group that has had members and no commit for this many times GroupSettings::Trial is stuck. It
// is not just a sink that flushes once an hour.
constexpr int kTrialsOfLongestFlush = 8;

// A job's run is taken to be no longer than this. rules.yml has the same two numbers.
Duration LongestRunAfter(Duration pause) {
  return std::min<Duration>(6 * pause, std::chrono::hours(12));
}

// Shorter waits are within the grace period in any case.
Duration ShortestPause(const GroupSettings& settings) { return settings.WarmUp() / 2; }

}  // namespace

void GroupLife::FailedStarts::Note(Instant now, double share) {
  if (share == 0) return;
  if (!AnyLately(now)) count_ = 0;
  count_ += share;
  last_ = now;
}

bool GroupLife::FailedStarts::AnyLately(Instant now) const {
  return count_ > 0 && now - last_ < kLongestBackOff;
}

std::int32_t GroupLife::FailedStarts::Count(Instant now) const {
  const double whole = count_ + 0.001;  // Shares such as thirds do not add up exactly.
  return AnyLately(now) && whole >= kStartsOfACrashLoop ? static_cast<std::int32_t>(whole) : 0;
}

void GroupLife::Note(const Observation& seen, const GroupSettings& settings) {
  const Instant now = seen.now;
  const bool in_pause = seen.longest_wait >= ShortestPause(settings);
  const bool alive = seen.has_members || seen.moved;
  if (seen.has_members || seen.is_tool) is_tool_ = seen.is_tool;

  if (seen.ended_pause >= ShortestPause(settings)) NotePause(seen, settings);
  NoteRun(seen, settings);
  last_poll_ = now;
  has_commits_ = seen.has_commits;
  if (seen.clear) last_clear_ = now;
  if (!alive) return;

  Runs& runs = runs_.Change();
  if (runs.pauses && runs.running > LongestRunAfter(std::max(UsualPause(), runs.pauses->Latest())))
    runs.pauses.Reset();
  if (seen.moved) runs.last_progress = now;
  if (!runs.first_alive) runs.first_alive = now;
  runs.last_alive = now;
  if (!in_pause) runs.last_running = now;
  if (is_tool_) return;
  const Usage earned = EarnedUsage(seen, settings);
  const bool lost_habit = usage_ == Usage::kScheduled && !runs.pauses;
  usage_ = lost_habit ? Usage::kContinuous : std::max(usage_, earned);
}

void GroupLife::NoteRun(const Observation& seen, const GroupSettings& settings) {
  const Duration warm_up = settings.WarmUp();
  const auto time_since = [&](Maybe<Instant> time) {
    return std::min(seen.now - time.Or(seen.now), warm_up);
  };
  if (!seen.has_members && seen.clear) idle_ += time_since(last_poll_);

  if (seen.has_members || seen.moved) {
    Runs& runs = runs_.Change();
    // Without members, only its commits show that it runs.
    const Duration ran = time_since(seen.has_members ? last_poll_ : runs.last_progress);
    const Duration longest_wait = std::max(seen.longest_wait, seen.ended_pause);
    if (longest_wait < ShortestPause(settings)) runs.running += ran;
    if (longest_wait < warm_up) {
      // A prompt commit shows that the group was ready all along, unless it is known to pause for
      // long: such a job may have started just after the record came.
      const bool answered = seen.moved && runs.pauses->Latest() < warm_up;
      runs.on_duty += answered ? std::max(ran, idle_) : ran;
      // A group that commits without joining has no other way to show that it runs while its topics
      // are quiet. So one prompt commit after a quiet time is enough.
      if (answered && !seen.joins && idle_ >= warm_up)
        runs.on_duty = std::max(runs.on_duty, settings.Trial());
    }
  }
  if (seen.moved) idle_ = {};
  if (seen.ended_pause >= warm_up || failed_starts.Count(seen.now) > 0) {
    runs_.Change().on_duty = {};
    opening_age_ = {};
  }
  if (runs_->on_duty < warm_up) opening_age_ = std::max(opening_age_, seen.backlog_age);
}

void GroupLife::NotePause(const Observation& seen, const GroupSettings& settings) {
  Runs& runs = runs_.Change();
  const Duration run_before = runs.running;
  runs.running = {};
  Duration length = seen.ended_pause;
  // On a quiet topic, backlog waits for only a part of a job's pause.
  const auto last_active = std::max(runs.last_running, runs.last_progress);
  if (last_active && length >= settings.WarmUp())
    length = std::max(length, seen.now - *last_active);
  // It may be the same pause, ending on another partition.
  if (runs.pauses && seen.now - (seen.ended_pause / 2) < runs.pauses->LastEnded()) return;
  runs.pauses.Change().Note({.ended = seen.now,
                             .length = length,
                             .run_before = run_before,
                             .error = 2 * seen.poll_interval,
                             .of_service = usage_ == Usage::kContinuous});
}

Usage GroupLife::EarnedUsage(const Observation& seen, const GroupSettings& settings) const {
  const Duration trial = settings.Trial();
  if (UsualPause() > Duration(0) && seen.now - *runs_->first_alive >= trial)
    return Usage::kScheduled;
  const Duration longest_flush =
      std::max(kTrialsOfLongestFlush * trial, settings.thresholds.stall_after);
  if (seen.stalled_with_members >= longest_flush) return Usage::kContinuous;
  if (runs_->on_duty < trial) return Usage::kBrief;

  const Duration pause = std::max(opening_age_, runs_->pauses->Latest());
  const bool may_be_job = pause >= settings.WarmUp() && runs_->on_duty < LongestRunAfter(pause);
  return may_be_job ? Usage::kSustained : Usage::kContinuous;
}

Duration GroupLife::UsualPause() const { return runs_->pauses->Usual(); }

Duration GroupLife::InactiveAfter(const GroupSettings& settings) const {
  // A scheduled job that is overdue must have time to raise an alert before it counts as inactive.
  return std::max(
      {settings.thresholds.inactive_after, 2 * settings.thresholds.stall_after, 3 * UsualPause()});
}

GroupLifeReport GroupLife::MakeReport(const GroupSettings& settings, Moment now) const {
  GroupLifeReport report{.usage = GetUsage(settings),
                         .failed_starts = failed_starts.Count(now.steady),
                         .running = runs_->running};
  if (UsualPause() > Duration(0)) report.usual_pause = UsualPause();
  const auto last_sound =
      settings.expected ? Maybe(now.steady) : std::max(runs_->last_alive, last_clear_);
  if (!last_sound || (is_tool_ && !settings.expected)) return report;
  // Kafka soon forgets a group without commits, and nothing is lost with it.
  const bool has_commits = settings.expected || has_commits_;
  report.active_until =
      now.ToWall(*last_sound + (has_commits ? InactiveAfter(settings) : kLongestBackOff));
  return report;
}

bool IsCommandLineTool(std::string_view group, const Membership* membership) {
  const auto is_tool = [](std::string_view name) {
    return name.starts_with("console-consumer") || name.starts_with("perf-consumer") ||
           name.starts_with("console-share-consumer") || name.starts_with("perf-share-consumer");
  };
  if (is_tool(group)) return true;
  return membership != nullptr && !membership->members.empty() &&
         std::ranges::all_of(membership->members, is_tool, &Member::client_id);
}

}  // namespace lagwatch::lag
