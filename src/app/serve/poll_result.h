#pragma once

#include <memory>
#include <mutex>

#include "config/settings.h"
#include "lag/aging.h"
#include "model/report.h"
#include "render/exposition.h"

namespace lagwatch::app {

// One poll's report, ready to be served at any age. Safe from any thread.
class PollResult {
 public:
  struct Rendered {
    std::shared_ptr<const Report> report;
    std::shared_ptr<const render::Exposition> exposition;
  };

  // Renders the fresh report on the calling thread.
  PollResult(config::Cluster settings, std::shared_ptr<const Report> report);

  [[nodiscard]] Duration Interval() const { return settings_.poll.interval; }
  [[nodiscard]] lag::Freshness FreshnessAt(Instant now) const;

  // The first call for an aged form renders it, and others that want it wait for that.
  [[nodiscard]] Rendered At(Instant now);

 private:
  const config::Cluster settings_;
  const Rendered fresh_;
  std::mutex aged_mutex_;
  Rendered overdue_;  // These two are empty until they are needed.
  Rendered withdrawn_;
};

}  // namespace lagwatch::app
