#include "app/serve/publication.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "app/serve/own_metrics.h"
#include "app/serve/poll_result.h"
#include "history/history.h"

namespace lagwatch::app {
namespace {

void MergeInto(std::vector<prometheus::MetricFamily>& all,
               std::vector<prometheus::MetricFamily> more) {
  for (prometheus::MetricFamily& family : more) {
    const auto same = std::ranges::find(all, family.name, &prometheus::MetricFamily::name);
    if (same == all.end()) {
      all.push_back(std::move(family));
    } else {
      same->metric.append_range(family.metric);
    }
  }
}

}  // namespace

struct Publication::State {
  struct Cluster {
    explicit Cluster(const std::string& name) : metrics(name) {}

    ClusterMetrics metrics;
    std::shared_ptr<PollResult> result;  // Null until the first poll has ended.
    std::shared_ptr<history::History> history = std::make_shared<history::History>();
  };

  // A cluster that has been removed may still be finishing a poll.
  template <typename Change>
  void IfPresent(const std::string& name, Change change) {
    const std::scoped_lock lock(mutex);
    if (const auto cluster = clusters.find(name); cluster != clusters.end())
      change(cluster->second);
  }

  std::mutex mutex;
  std::map<std::string, Cluster> clusters;
  ProcessMetrics process;
  bool ready = false;
};

Publication::Publication() : state_(std::make_unique<State>()) {}

Publication::~Publication() = default;

void Publication::Add(const std::string& cluster) {
  const std::scoped_lock lock(state_->mutex);
  state_->clusters.try_emplace(cluster, cluster);
}

void Publication::Remove(const std::string& cluster) {
  const std::scoped_lock lock(state_->mutex);
  state_->clusters.erase(cluster);
}

void Publication::Publish(const config::Cluster& cluster, std::shared_ptr<const Report> report) {
  auto result = std::make_shared<PollResult>(cluster, report);
  std::shared_ptr<history::History> history;
  state_->IfPresent(cluster.name, [&](State::Cluster& entry) { history = entry.history; });
  if (history) history->Append(report);
  // Swapped, so that the old one is freed outside the lock.
  state_->IfPresent(cluster.name, [&](State::Cluster& entry) {
    entry.metrics.RecordPoll(*report, cluster.scope);
    entry.result.swap(result);
  });
}

void Publication::CountError(const std::string& cluster, const std::string& request,
                             const std::string& error) {
  state_->IfPresent(cluster,
                    [&](State::Cluster& entry) { entry.metrics.CountError(request, error); });
}

void Publication::CountProbes(const std::string& cluster, std::size_t probes) {
  state_->IfPresent(cluster, [&](State::Cluster& entry) { entry.metrics.CountProbes(probes); });
}

void Publication::CountReload(bool succeeded) { state_->process.CountReload(succeeded); }

bool Publication::Ready() const {
  const std::scoped_lock lock(state_->mutex);
  state_->ready = state_->ready || std::ranges::all_of(state_->clusters, [](const auto& cluster) {
                    return cluster.second.result != nullptr;
                  });
  return state_->ready;
}

std::vector<render::ClusterView> Publication::Views(Instant now) const {
  std::vector<render::ClusterView> views;
  std::vector<std::shared_ptr<PollResult>> results;
  {
    const std::scoped_lock lock(state_->mutex);
    for (const auto& [name, cluster] : state_->clusters) {
      views.push_back({.name = name, .history = cluster.history});
      results.push_back(cluster.result);
    }
  }
  // Outside the lock, as an aged form may have to be rendered.
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (results[i] == nullptr) continue;
    views[i].interval = results[i]->Interval();
    views[i].report = results[i]->At(now).report;
  }
  return views;
}

render::Scrape Publication::Scrape(Instant now, const render::Scrape::FamilyNames& only) const {
  std::vector<std::shared_ptr<PollResult>> results;
  std::vector<prometheus::MetricFamily> own;
  {
    // Under one lock, so that lagwatch_polls_total always counts the poll that the page shows.
    const std::scoped_lock lock(state_->mutex);
    for (auto& [name, cluster] : state_->clusters) {
      if (cluster.result != nullptr) {
        results.push_back(cluster.result);
        if (cluster.result->FreshnessAt(now) == lag::Freshness::kWithdrawn)
          cluster.metrics.WithdrawPoll();
      }
      MergeInto(own, cluster.metrics.Collect());
    }
  }
  MergeInto(own, state_->process.Collect());
  if (!only.empty())
    std::erase_if(own, [&](const auto& family) { return !only.contains(family.name); });
  std::vector<std::shared_ptr<const render::Exposition>> expositions;
  expositions.reserve(results.size());
  for (const auto& result : results) expositions.push_back(result->At(now).exposition);
  return {std::move(expositions), prometheus::TextSerializer().Serialize(own), only};
}

}  // namespace lagwatch::app
