#include "lag/jumps.h"

#include <algorithm>

namespace lagwatch::lag {
namespace {

constexpr std::uint8_t kShortMovesThatShowALimit = 2;
constexpr OffsetCount kSmallestSkip = 100;
// A move is a jump if the group would have had to read this many times faster than it does. Less is
// needed if those very records were deleted.
constexpr double kSpeedUpToSkip = 20;
constexpr double kSpeedUpToLose = 3;
constexpr double kFading = 0.8;  // At each move.

}  // namespace

void Advance::Add(const CommitMove& move) {
  offsets = SaturatingSum(offsets, move.advanced);
  backlog_before = SaturatingSum(backlog_before, move.backlog_before);
  known_lost = SaturatingSum(known_lost, move.known_lost);
  overtaken = SaturatingSum(overtaken, move.overtaken);
  if (move.was_overdue)
    overtaken_while_overdue = SaturatingSum(overtaken_while_overdue, move.overtaken);
  fell_short |= move.advanced < move.backlog_before / 2;
}

MissedOffsets JumpDetector::Note(const Poll& poll) {
  const Advance& advance = poll.advance;
  worked_ += poll.worked;
  if (advance.offsets == 0) return {};
  const double seconds = Seconds(std::max(worked_, poll.interval));
  worked_ = {};

  const auto is_beyond = [&](OffsetCount offsets, double speed) {
    return short_moves_ == kShortMovesThatShowALimit &&
           static_cast<double>(offsets) > speed * seconds;
  };
  const bool reached_the_end = advance.offsets >= advance.backlog_before / 10 * 9;
  const bool jumped =
      poll.by_others || (reached_the_end && is_beyond(advance.offsets, kSpeedUpToSkip * fastest_));

  MissedOffsets missed;
  if (!poll.purges) {
    const bool lost_all = jumped || is_beyond(advance.overtaken, kSpeedUpToLose * lately_);
    missed.deleted = lost_all ? advance.overtaken : advance.overtaken_while_overdue;
  }
  const OffsetCount rest =
      advance.offsets -
      std::min(advance.offsets, SaturatingSum(missed.deleted, advance.known_lost));
  if (jumped && rest >= kSmallestSkip) missed.skipped = rest;

  if (!jumped && missed.deleted == 0 && advance.known_lost == 0) {
    const double speed = static_cast<double>(advance.offsets) / seconds;
    fastest_ = std::max(fastest_, speed);
    lately_ = std::max(lately_ * kFading, speed);
  }
  if (advance.fell_short) {
    short_moves_ = std::min<std::uint8_t>(short_moves_ + 1, kShortMovesThatShowALimit);
  } else if (reached_the_end) {
    short_moves_ = 0;
  }
  return missed;
}

}  // namespace lagwatch::lag
