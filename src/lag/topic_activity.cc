#include "lag/topic_activity.h"

#include <algorithm>

namespace lagwatch::lag {

void TopicActivity::Note(const Look& look) {
  if (!look.end_sum) {
    last_look_.reset();
    rates_ = {};
    return;
  }
  const Instant now = look.now.steady;
  const OffsetCount written = std::max<OffsetCount>(0, *look.end_sum - end_sum_.Or(*look.end_sum));
  rates_.Note(now, 0, written, 3 * look.poll_interval);
  quiet_for_ += now - last_look_.value_or(now);
  last_look_ = now;
  end_sum_ = look.end_sum;

  if (written > 0) {
    NoteWrite(look);
  } else if (quiet_for_ >= look.forget_after) {
    state_ = State::kQuiet;
  } else if (state_ == State::kBusy && quiet_for_ >= kSilentAfter * look.first_look) {
    state_ = State::kSilent;
  }
}

void TopicActivity::NoteWrite(const Look& look) {
  const bool steady = quiet_for_ <= (look.first_look / 2) + look.poll_interval;
  steady_for_ = steady ? steady_for_ + quiet_for_ : Duration(0);
  // One hiccup does not make a busy topic a quiet one. After a silence it must prove itself again.
  if (state_ == State::kSilent) state_ = State::kQuiet;
  if (steady_for_ >= kBusyAfter * look.first_look) state_ = State::kBusy;
  quiet_for_ = {};
  last_write_ = look.now.wall;
}

void TopicActivity::Describe(TopicReport& report) const {
  report.write_rate = rates_.Produced();
  report.last_write = last_write_;
  report.silent = state_ == State::kSilent;
}

}  // namespace lagwatch::lag
