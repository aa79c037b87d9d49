#include "app/serve/fleet.h"

#include <absl/strings/str_join.h>

#include <chrono>
#include <utility>

#include "log/log.h"

namespace lagwatch::app {

void Fleet::Match(std::span<const config::Cluster> clusters) {
  std::map<std::string, Member> old = std::exchange(members_, {});
  for (const config::Cluster& cluster : clusters) {
    Member& member = members_[cluster.name] = std::move(old[cluster.name]);
    if (member.watch != nullptr && member.settings != cluster) {
      log::Info("changed a cluster's settings", {{"cluster", cluster.name}});
      member.watch->Reconfigure(cluster);
    }
    member.settings = cluster;
  }
  for (auto& [name, member] : old) {
    if (member.watch == nullptr) continue;
    log::Info("no longer watching a cluster", {{"cluster", name}});
    stopping_[name] = std::async(std::launch::async,
                                 [watch = std::move(member.watch)] mutable { watch.reset(); });
  }
  StartWaiting();
}

void Fleet::StartWaiting() {
  std::erase_if(stopping_, [](const auto& entry) {
    return entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  for (auto& [name, member] : members_) {
    if (member.watch != nullptr) continue;
    if (stopping_.contains(name)) {
      log::Warn("a cluster starts again once its last poll has timed out", {{"cluster", name}});
    } else {
      const std::string servers = absl::StrJoin(member.settings.connection.servers, ",");
      log::Info("watching a cluster", {{"cluster", name}, {"servers", servers}});
      member.watch = std::make_unique<ClusterWatch>(member.settings, publication_);
    }
  }
}

}  // namespace lagwatch::app
