#include "autoscaler.h"

#include <algorithm>
#include <cmath>

namespace lagwatch::days {
namespace {

constexpr Time kScrapeEvery = 30s;
constexpr Time kSyncEvery = 15s;
constexpr Time kLookBack = 15min;  // The query's last_over_time.
constexpr Time kStabilisation = 10min;
constexpr double kTolerance = 0.1;
constexpr int kFallback = 4;

}  // namespace

Autoscaler::Autoscaler(World& world, int replicas)
    : world_(world), start_up_(world.dice.Between(20s, 2min)), pods_(replicas, -kNever) {}

int Autoscaler::Running() const {
  return static_cast<int>(std::ranges::count_if(pods_, [&](Time t) { return t <= world_.now; }));
}

int Autoscaler::Recommend() const {
  if (!scraped_) return Replicas();
  if (world_.now - scraped_->time > kLookBack) return kFallback;
  const bool near = std::abs(scraped_->replicas - Replicas()) <= kTolerance * Replicas();
  return near ? Replicas() : scraped_->replicas;
}

void Autoscaler::Act(Maybe<std::int32_t> consumers_needed) {
  const Time now = world_.now;
  if (now % kSyncEvery == 0s) {
    recommended_.push_back({now, Recommend()});
    while (now - recommended_.front().time > kStabilisation) recommended_.pop_front();
    const int up = std::min(recommended_.back().replicas, std::max(2 * Replicas(), Replicas() + 4));
    const int down = std::ranges::max(recommended_, {}, &Recommendation::replicas).replicas;
    while (Replicas() < up) pods_.push_back(now + world_.dice.Between(start_up_ / 2, start_up_));
    while (Replicas() > down) pods_.pop_back();
  }
  // After the above, which so acts on a value that is 15 or 30 seconds old.
  if (now % kScrapeEvery == 0s && consumers_needed) scraped_ = {now, *consumers_needed};
}

}  // namespace lagwatch::days
