#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "world.h"

namespace lagwatch::days {

// Prometheus, KEDA, the HPA and the pods, as deploy/kubernetes/keda.yaml sets them up, but allowed
// to scale to zero.
class Autoscaler {
 public:
  Autoscaler(World& world, int replicas);

  // Call each tick, with what lagwatch serves.
  void Act(Maybe<std::int32_t> consumers_needed);

  [[nodiscard]] int Replicas() const { return static_cast<int>(pods_.size()); }
  [[nodiscard]] int Running() const;

 private:
  struct Recommendation {
    Time time;
    int replicas;
  };

  [[nodiscard]] int Recommend() const;

  World& world_;
  Time start_up_;           // A pod takes between half of this and all of it.
  std::vector<Time> pods_;  // When each runs from.
  std::optional<Recommendation> scraped_;
  std::deque<Recommendation> recommended_;
};

}  // namespace lagwatch::days
