#include "lag/group_life.h"

#include <algorithm>
#include <chrono>

namespace lagwatch::lag {
namespace {

constexpr double kStartsOfACrashLoop = 3;
// Kubernetes waits up to five minutes before it starts a container again, and a poll may miss a
// try.
constexpr Duration kLongestBackOff = std::chrono::minutes(15);
// With members and no commit for this many trials, it is no sink that flushes once an hour.
constexpr int kTrialsOfLongestFlush = 8;

// A job's run is taken to be no longer than this. rules.yml has the same two numbers.
Duration LongestRunAfter(Duration pause) {
  return std::min<Duration>(6 * pause, std::chrono::hours(12));
}

// Shorter waits are within the grace period in any case.
Duration ShortestPause(const GroupSettings& settings) { return settings.FirstLook() / 2; }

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

void GroupLife::Note(const Look& look, const GroupSettings& settings) {
  const Instant now = look.now;
  const bool in_pause = look.longest_wait >= ShortestPause(settings);
  const bool alive = look.has_members || look.moved;
  if (look.has_members || look.is_tool) is_tool_ = look.is_tool;

  if (look.ended_pause >= ShortestPause(settings)) NotePause(look, settings);
  NoteRun(look, settings);
  last_look_ = now;
  has_commits_ = look.has_commits;
  if (look.clear) last_clear_ = now;
  if (!alive) return;

  Runs& runs = runs_.Change();
  if (runs.pauses && runs.running > LongestRunAfter(std::max(UsualPause(), runs.pauses->Latest())))
    runs.pauses.Reset();
  if (look.moved) runs.last_progress = now;
  if (!runs.first_alive) runs.first_alive = now;
  runs.last_alive = now;
  if (!in_pause) runs.last_running = now;
  if (is_tool_) return;
  const Usage earned = EarnedUsage(look, settings);
  const bool lost_habit = usage_ == Usage::kScheduled && !runs.pauses;
  usage_ = lost_habit ? Usage::kContinuous : std::max(usage_, earned);
}

void GroupLife::NoteRun(const Look& look, const GroupSettings& settings) {
  const Duration first_look = settings.FirstLook();
  const auto time_since = [&](Maybe<Instant> time) {
    return std::min(look.now - time.Or(look.now), first_look);
  };
  if (!look.has_members && look.clear) idle_ += time_since(last_look_);

  if (look.has_members || look.moved) {
    Runs& runs = runs_.Change();
    // Without members, only its commits show that it runs.
    const Duration ran = time_since(look.has_members ? last_look_ : runs.last_progress);
    const Duration longest_wait = std::max(look.longest_wait, look.ended_pause);
    if (longest_wait < ShortestPause(settings)) runs.running += ran;
    if (longest_wait < first_look) {
      // A job with long pauses can find its first record waiting by luck.
      const bool answered = look.moved && runs.pauses->Latest() < first_look;
      runs.on_duty += answered ? std::max(ran, idle_) : ran;
      // One that never joins can show no more than this while its topics are quiet.
      if (answered && !look.joins && idle_ >= first_look)
        runs.on_duty = std::max(runs.on_duty, settings.Trial());
    }
  }
  if (look.moved) idle_ = {};
  if (look.ended_pause >= first_look || failed_starts.Count(look.now) > 0) {
    runs_.Change().on_duty = {};
    opening_age_ = {};
  }
  if (runs_->on_duty < first_look) opening_age_ = std::max(opening_age_, look.backlog_age);
}

void GroupLife::NotePause(const Look& look, const GroupSettings& settings) {
  Runs& runs = runs_.Change();
  const Duration run_before = runs.running;
  runs.running = {};
  Duration length = look.ended_pause;
  // On a quiet topic, backlog waits for only a part of a job's pause.
  const auto last_active = std::max(runs.last_running, runs.last_progress);
  if (last_active && length >= settings.FirstLook())
    length = std::max(length, look.now - *last_active);
  // It may be the same pause, ending on another partition.
  if (runs.pauses && look.now - (look.ended_pause / 2) < runs.pauses->LastEnded()) return;
  runs.pauses.Change().Note({.ended = look.now,
                             .length = length,
                             .run_before = run_before,
                             .error = 2 * look.poll_interval,
                             .of_service = usage_ == Usage::kContinuous});
}

Usage GroupLife::EarnedUsage(const Look& look, const GroupSettings& settings) const {
  const Duration trial = settings.Trial();
  if (UsualPause() > Duration(0) && look.now - *runs_->first_alive >= trial)
    return Usage::kScheduled;
  const Duration longest_flush =
      std::max(kTrialsOfLongestFlush * trial, settings.thresholds.stall_after);
  if (look.stalled_with_members >= longest_flush) return Usage::kContinuous;
  if (runs_->on_duty < trial) return Usage::kBrief;

  const Duration pause = std::max(opening_age_, runs_->pauses->Latest());
  const bool may_be_job = pause >= settings.FirstLook() && runs_->on_duty < LongestRunAfter(pause);
  return may_be_job ? Usage::kSustained : Usage::kContinuous;
}

Duration GroupLife::UsualPause() const { return runs_->pauses->Usual(); }

Duration GroupLife::InactiveAfter(const GroupSettings& settings) const {
  // A job that is overdue must have time to page before it is given up.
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
