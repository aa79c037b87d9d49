#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "model/report.h"
#include "render/cluster_view.h"
#include "render/scrape.h"

namespace lagwatch::app {

// Where each cluster's newest results meet the endpoint. Safe from any thread; no call waits for a
// poll.
class Publication {
 public:
  Publication();
  ~Publication();

  // A cluster exists from Add until Remove, which also takes away all its series.
  void Add(const std::string& cluster);
  void Remove(const std::string& cluster);

  // Renders `report` on the calling thread, then makes it the cluster's newest.
  void Publish(const config::Cluster& cluster, std::shared_ptr<const Report> report);

  void CountError(const std::string& cluster, const std::string& request, const std::string& error);
  void CountProbes(const std::string& cluster, std::size_t probes);
  void CountReload(bool succeeded);

  // True once the first poll of every cluster has ended, well or not. It never turns false again.
  [[nodiscard]] bool Ready() const;

  // Both check the age of each cluster's results at `now`, and flag or withdraw those that are old.
  [[nodiscard]] render::Scrape Scrape(Instant now = SteadyNow(),
                                      const render::Scrape::FamilyNames& only = {}) const;
  [[nodiscard]] std::vector<render::ClusterView> Views(
      Instant now = SteadyNow()) const;  // By name.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lagwatch::app
