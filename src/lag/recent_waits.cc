#include "lag/recent_waits.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace lagwatch::lag {

void RecentWaits::Note(Duration wait) {
  seconds_[count_ % seconds_.size()] = static_cast<float>(Seconds(wait));
  ++count_;
}

std::vector<Duration> RecentWaits::Sorted() const {
  std::vector<Duration> sorted;
  for (const float seconds : seconds_ | std::views::take(count_))
    sorted.push_back(FromSeconds(seconds));
  std::ranges::sort(sorted);
  return sorted;
}

Duration RecentWaits::SecondLongest() const {
  std::array<float, 2> longest{};
  std::ranges::partial_sort_copy(seconds_, longest, std::greater());
  return FromSeconds(longest[1]);
}

Duration RecentWaits::Latest() const {
  return count_ == 0 ? Duration(0) : FromSeconds(seconds_[(count_ - 1) % seconds_.size()]);
}

}  // namespace lagwatch::lag
