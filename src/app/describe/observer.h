#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/terminal.h"
#include "config/settings.h"
#include "lag/calculator.h"
#include "poll/poller.h"
#include "render/cluster_view.h"

namespace lagwatch::app {

// Polls one cluster for `describe`, with a poller and a calculator of its own. What it cannot learn
// is unknown in the report, and IncompleteReason says why. For one thread at a time.
class Observer {
 public:
  // With `one_look`, the cluster is polled only once. Otherwise call Observe at each poll interval.
  Observer(const config::Cluster& settings, bool one_look);

  // Takes one sample, and looks up the age of its backlog until that is settled or `patience` has
  // run out.
  render::ClusterView Observe(Duration patience, Progress& progress);

  // Whether the settings ask about some topics, and so only about the groups that read them.
  [[nodiscard]] bool IsAboutTopics() const { return settings_.scope.topics.include.has_value(); }

  // Why the last look may have missed groups, if it may.
  [[nodiscard]] const std::optional<std::string>& IncompleteReason() const {
    return incomplete_reason_;
  }

  // Of every group in the cluster, whatever the settings watch.
  std::vector<std::string> ListGroupNames();

 private:
  void MeasureWrites(Report& report);
  [[nodiscard]] std::optional<std::string> FindIncompleteReason(const Report& report) const;

  const config::Cluster settings_;
  const bool one_look_;
  const std::unique_ptr<kafka::Environment> network_;
  poll::Poller poller_;
  lag::Calculator calculator_;
  std::optional<std::string> incomplete_reason_;
};

}  // namespace lagwatch::app
