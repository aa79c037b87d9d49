#include "lag/topic_activity.h"

#include <algorithm>

namespace lagwatch::lag {

void TopicActivity::Note(const Observation& seen) {
  if (!seen.end_sum) {
    last_poll_.reset();
    rates_ = {};
    return;
  }
  const Instant now = seen.now.steady;
  const OffsetCount written = std::max<OffsetCount>(0, *seen.end_sum - end_sum_.Or(*seen.end_sum));
  rates_.Note(now, 0, written, 3 * seen.poll_interval);
  quiet_for_ += now - last_poll_.value_or(now);
  last_poll_ = now;
  end_sum_ = seen.end_sum;

  if (written > 0) {
    NoteWrite(seen);
  } else if (quiet_for_ >= seen.forget_after) {
    state_ = State::kQuiet;
  } else if (state_ == State::kBusy && quiet_for_ >= kSilentAfter * seen.warm_up) {
    state_ = State::kSilent;
  }
}

void TopicActivity::NoteWrite(const Observation& seen) {
  const bool steady = quiet_for_ <= (seen.warm_up / 2) + seen.poll_interval;
  steady_for_ = steady ? steady_for_ + quiet_for_ : Duration(0);
  // One hiccup does not make a busy topic a quiet one. After a silence it must prove itself again.
  if (state_ == State::kSilent) state_ = State::kQuiet;
  if (steady_for_ >= kBusyAfter * seen.warm_up) state_ = State::kBusy;
  quiet_for_ = {};
  last_write_ = seen.now.wall;
}

void TopicActivity::Describe(TopicReport& report) const {
  report.write_rate = rates_.Produced();
  report.last_write = last_write_;
  report.silent = state_ == State::kSilent;
}

}  // namespace lagwatch::lag
