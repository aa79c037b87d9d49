#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "app/serve/publication.h"
#include "config/settings.h"
#include "kafka/environment.h"

namespace lagwatch::app {

// The thread that polls one cluster on its interval, calculates and publishes. It never gives up:
// whatever goes wrong is logged and shows in the metrics.
class ClusterWatch {
 public:
  // Adds the cluster to `publication`, which must outlive this.
  ClusterWatch(config::Cluster settings, Publication& publication);
  // Removes the cluster at once, but may then block for as long as a poll may take.
  ~ClusterWatch();

  // Takes effect at the next poll, which starts at once. History and counters are kept. The name
  // must be the same.
  void Reconfigure(config::Cluster settings);

 private:
  void Run(const std::stop_token& stop);
  bool HasNewSettings();

  const std::string name_;
  Publication& publication_;
  const std::unique_ptr<kafka::Environment> network_;
  std::mutex mutex_;
  std::optional<config::Cluster> new_settings_;
  std::jthread thread_;
};

}  // namespace lagwatch::app
