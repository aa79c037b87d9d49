#include "app/serve/poll_result.h"

#include <utility>

namespace lagwatch::app {
namespace {

using lag::Freshness;

PollResult::Rendered Render(std::shared_ptr<const Report> report, const config::Cluster& settings) {
  auto exposition = std::make_shared<const render::Exposition>(*report, settings);
  return {.report = std::move(report), .exposition = std::move(exposition)};
}

}  // namespace

PollResult::PollResult(config::Cluster settings, std::shared_ptr<const Report> report)
    : settings_(std::move(settings)), fresh_(Render(std::move(report), settings_)) {}

Freshness PollResult::FreshnessAt(Instant now) const {
  return lag::FreshnessAt(now - fresh_.report->taken.steady, settings_.poll);
}

PollResult::Rendered PollResult::At(Instant now) {
  const Freshness freshness = FreshnessAt(now);
  if (freshness == Freshness::kFresh) return fresh_;
  const std::scoped_lock lock(aged_mutex_);
  Rendered& aged = freshness == Freshness::kOverdue ? overdue_ : withdrawn_;
  if (aged.report == nullptr) {
    auto report = std::make_shared<const Report>(lag::Aged(*fresh_.report, freshness));
    aged = Render(std::move(report), settings_);
  }
  return aged;
}

}  // namespace lagwatch::app
