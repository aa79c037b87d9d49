#include "lag/commit_interval.h"

namespace lagwatch::lag {

void CommitInterval::Note(Duration wait, Duration longest_that_counts) {
  if (commits_ < 3) ++commits_;
  if (commits_ == 1) return;  // One commit makes no interval.
  if (wait < longest_that_counts) waits_.Note(wait);
  // Until there is a third, the time between the first two is the best guess.
  usual_ = commits_ == 2 ? wait : waits_.SecondLongest();
}

}  // namespace lagwatch::lag
