#include "app/serve/publication.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "app/serve/own_metrics.h"
#include "render/exposition.h"
#include "render/history.h"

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
    std::shared_ptr<const Report> report;
    std::shared_ptr<const render::Exposition> exposition;
    Duration interval{};
    std::shared_ptr<render::History> history = std::make_shared<render::History>();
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
  auto exposition = std::make_shared<const render::Exposition>(*report, cluster);
  std::shared_ptr<render::History> history;
  state_->IfPresent(cluster.name, [&](State::Cluster& entry) { history = entry.history; });
  if (history) history->Append(report);
  // Swapped, so that the old ones are freed outside the lock.
  state_->IfPresent(cluster.name, [&](State::Cluster& entry) {
    entry.metrics.RecordPoll(*report, cluster.scope);
    entry.interval = cluster.poll.interval;
    entry.report.swap(report);
    entry.exposition.swap(exposition);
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
                    return cluster.second.report != nullptr;
                  });
  return state_->ready;
}

std::vector<render::ClusterView> Publication::Views() const {
  std::vector<render::ClusterView> views;
  const std::scoped_lock lock(state_->mutex);
  views.reserve(state_->clusters.size());
  for (const auto& [name, cluster] : state_->clusters)
    views.push_back({name, cluster.interval, cluster.report, cluster.history});
  return views;
}

render::Scrape Publication::Scrape() const {
  std::vector<std::shared_ptr<const render::Exposition>> expositions;
  std::vector<prometheus::MetricFamily> own;
  {
    // Under one lock, so that lagwatch_polls_total always counts the poll that the page shows.
    const std::scoped_lock lock(state_->mutex);
    for (const auto& [name, cluster] : state_->clusters) {
      if (cluster.exposition) expositions.push_back(cluster.exposition);
      MergeInto(own, cluster.metrics.Collect());
    }
  }
  MergeInto(own, state_->process.Collect());
  return {std::move(expositions), prometheus::TextSerializer().Serialize(own)};
}

}  // namespace lagwatch::app
