#include "lag/share_partition.h"

#include <algorithm>

namespace lagwatch::lag {

SharePartition::Step SharePartition::Note(const Observation& seen) {
  const Offset most_completed = std::max(seen.start, seen.end + -seen.lag);
  const Offset least_completed = std::max(seen.start, std::min(end_, seen.end) + -seen.lag);
  Step step = Follow(seen, most_completed, least_completed);
  start_ = seen.start;
  lag_ = seen.lag;
  end_ = seen.end;

  // A group that waits for a transaction stands exactly at its first offset.
  const bool may_be_held = seen.lag > 0 && seen.held_from >= least_completed;
  if (may_be_held && step.from == step.to && *seen.held_from < step.to)
    step.from = step.to = *seen.held_from;
  return step;
}

SharePartition::Step SharePartition::Follow(const Observation& seen, Offset most_completed,
                                            Offset least_completed) {
  const Offset before = completed_;
  const auto in_order = [&](Offset from) {
    order_ = Order::kInOrder;
    completed_ = most_completed;
    return Step{.from = std::max(from, Offset{0}), .to = most_completed};
  };
  if (order_ == Order::kUnseen) return in_order(most_completed);
  if (seen.start < start_) return in_order(std::max(before, SaturatingSum(most_completed, 1)));

  const bool completed_more = least_completed > before || (seen.lag == 0 && lag_ > 0);
  // The first acknowledgement after a reset leaves the start offset where it is.
  const bool may_be_in_order = seen.lag == 0 || before == start_;
  if (seen.start > start_ || (completed_more && may_be_in_order))
    return in_order(std::min(before, most_completed + -1));
  if (seen.lag == 0) return in_order(most_completed);

  if (completed_more) {
    order_ = Order::kRecordLeftBehind;
    last_completion_ = seen.time;
    completed_ = most_completed;
    return {.from = start_, .to = start_, .completed_beyond = most_completed - before};
  }
  completed_ = std::min(before, most_completed);
  const Offset position = LeavesRecordBehind() ? start_ : completed_;
  return {.from = position, .to = position};
}

}  // namespace lagwatch::lag
