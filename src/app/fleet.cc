#include "app/fleet.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "log/log.h"

namespace lagwatch::app {

void Fleet::Match(std::span<const config::Cluster> clusters) {
  std::erase_if(stopping_, [](const auto& entry) {
    return entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });

  for (auto& [name, member] : members_) {
    if (std::ranges::contains(clusters, name, &config::Cluster::name)) continue;
    log::Info("no longer watching a cluster", {{"cluster", name}});
    stopping_[name] = std::async(std::launch::async,
                                 [watch = std::move(member.watch)] mutable { watch.reset(); });
  }
  std::erase_if(members_, [](const auto& entry) { return entry.second.watch == nullptr; });

  for (const config::Cluster& cluster : clusters) {
    Member& member = members_[cluster.name];
    if (member.watch == nullptr) {
      stopping_.erase(cluster.name);  // Waits, so that two watches never publish under one name.
      log::Info("watching a cluster", {{"cluster", cluster.name}});
      member.watch = std::make_unique<ClusterWatch>(cluster, publication_);
    } else if (member.settings != cluster) {
      log::Info("changed a cluster's settings", {{"cluster", cluster.name}});
      member.watch->Reconfigure(cluster);
    }
    member.settings = cluster;
  }
}

}  // namespace lagwatch::app
