#include "lag/absent_group.h"

#include <algorithm>
#include <chrono>

#include "lag/status.h"

namespace lagwatch::lag {
namespace {

// The next lagwatch finds a wanted group missing by itself. So its alert need only outlast a
// restart, and ends soon once a pattern is met and is no longer reported.
constexpr Duration kTimeForARestart = std::chrono::minutes(15);

}  // namespace

// Test suites delete groups by the thousand, so those that hardly ran are soon forgotten.
Duration AbsentGroup::TimeMissed() const {
  const Duration whole = life_.InactiveAfter(*settings_);
  const bool relied_on = life_.GetUsage(*settings_) >= Usage::kSustained;
  return relied_on ? whole : std::min<Duration>(whole, std::chrono::hours(1));
}

bool AbsentGroup::IsMissing(bool wanted, Instant now) const {
  if (wanted) return true;
  if (cause_ == Cause::kNeverSeen) return false;
  return (settings_->expected || cause_ == Cause::kLeftBacklog) && now - since_ < TimeMissed();
}

std::optional<GroupReport> AbsentGroup::MakeReport(const InternedString& name, bool wanted,
                                                   Moment now) const {
  GroupReport report{.name = name,
                     .protocol = protocol_,
                     .labels = settings_->labels,
                     .status = Status::kMissing,
                     .life = life_.MakeReport(*settings_, now)};
  if (report.life.failed_starts > 0) {
    report.status = Status::kStalled;
    report.reason = CrashLoopReason(report.life.failed_starts);
    return report;
  }
  if (!IsMissing(wanted, now.steady)) return std::nullopt;

  report.reason = cause_ == Cause::kLeftBacklog
                      ? "it was deleted, or its offsets expired, while it had backlog"
                      : "it should exist, and Kafka has neither members nor commits for it";
  if (report.life.usage != Usage::kNone)
    report.life.active_until = now.ToWall(since_ + life_.InactiveAfter(*settings_));
  if (!wanted) return report;

  // lagwatch may start a little before the application that it is to watch.
  const bool due =
      cause_ == Cause::kLeftBacklog || now.steady - since_ >= settings_->thresholds.stall_after;
  if (due) report.life.usage = Usage::kExpected;
  if (!due && cause_ == Cause::kNeverSeen) report.life.usage = Usage::kNone;
  report.life.active_until = now.wall + kTimeForARestart;
  return report;
}

}  // namespace lagwatch::lag
