#pragma once

#include <deque>
#include <map>
#include <optional>
#include <ranges>
#include <string_view>

#include "consumer.h"
#include "incidents.h"
#include "world.h"

namespace lagwatch::days {

using IncidentCounts = std::map<std::string_view, int>;

// Brings incidents on one group, one after another, with healthy hours between them.
class Fate {
 public:
  // `counts` is shared by the cluster, so that the rarest kind can come next.
  Fate(World& world, Consumer& consumer, IncidentCounts& counts);

  void Act();

  [[nodiscard]] const std::deque<Incident>& Incidents() const { return incidents_; }

 private:
  [[nodiscard]] bool IsRipe() const;
  const IncidentKind* Choose();
  void Begin();
  void Play();
  void AwaitRecovery();
  void Rest(Time least);

  World& world_;
  Consumer& consumer_;
  IncidentCounts& counts_;
  std::deque<Incident> incidents_;
  Time next_{};
  std::optional<Script> script_;
  std::optional<std::ranges::iterator_t<Script>> awaited_;
};

}  // namespace lagwatch::days
