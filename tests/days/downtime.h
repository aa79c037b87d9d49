#pragma once

#include <algorithm>
#include <vector>

#include "world.h"

namespace lagwatch::days {

// When lagwatch, Kafka and Kafka's clients do not run.
struct Downtime {
  explicit Downtime(World& world) {
    Dice& dice = world.dice;
    const auto next = [&](const std::vector<Span>& spans, Time mean, Time length) {
      const Time from = (spans.empty() ? 0s : spans.back().to) + dice.Between(1min, 2 * mean);
      return Span{from / kTick * kTick, (from + length) / kTick * kTick};
    };
    while (lagwatch.empty() || lagwatch.back().to < world.plan.length) {
      const Time length = lagwatch.size() % 8 == 2 ? 10min : dice.Whole(1, 12) * kTick;
      lagwatch.push_back(next(lagwatch, world.plan.between_restarts, length));
    }
    while (kafka.empty() || kafka.back().to < world.plan.length) {
      kafka.push_back(next(kafka, world.plan.between_outages, dice.Between(2min, 8min)));
      // They may take longer than lagwatch to connect again.
      clients.push_back({kafka.back().from, kafka.back().to + dice.Between(0s, 15s)});
    }
  }

  std::vector<Span> lagwatch;
  std::vector<Span> kafka;
  std::vector<Span> clients;
};

inline bool Within(const std::vector<Span>& spans, Time time) {
  return std::ranges::any_of(spans, [&](Span span) { return span.from <= time && time < span.to; });
}

}  // namespace lagwatch::days
