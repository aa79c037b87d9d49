#include "app/serve/watched_clusters.h"

#include <absl/strings/str_join.h>

#include <system_error>
#include <utility>

#include "log/log.h"

namespace lagwatch::app {

void WatchedClusters::Reconcile(std::span<const config::Cluster> clusters) {
  std::map<std::string, Entry> old = std::exchange(entries_, {});
  for (const config::Cluster& cluster : clusters) {
    Entry& entry = entries_[cluster.name];
    entry = std::move(old[cluster.name]);
    if (entry.watch != nullptr && entry.settings != cluster) {
      log::Info("changed a cluster's settings", {{"cluster", cluster.name}});
      entry.watch->Reconfigure(cluster);
    }
    entry.settings = cluster;
  }
  for (auto& [name, entry] : old) {
    if (entries_.contains(name)) continue;
    log::Info("no longer watching a cluster", {{"cluster", name}});
    if (entry.watch != nullptr) {
      removed_[name].watch = std::move(entry.watch);
    } else {
      publication_.Remove(name);
    }
  }
  StartWaiting();
}

void WatchedClusters::StartWaiting() {
  StopRemoved();
  for (auto& [name, entry] : entries_) {
    if (entry.watch != nullptr) continue;
    if (removed_.contains(name)) {
      log::Warn("a cluster starts again once its last poll has timed out", {{"cluster", name}});
    } else {
      Start(name, entry);
    }
  }
}

void WatchedClusters::Start(const std::string& name, Entry& entry) {
  try {
    entry.watch = std::make_unique<ClusterWatch>(entry.settings, publication_);
  } catch (const std::system_error& error) {
    publication_.Add(name);  // So that lagwatch_up says 0 meanwhile.
    log::Error("cannot start a thread to watch a cluster; trying again",
               {{"cluster", name}, {"error", error.what()}});
    return;
  }
  const std::string servers = absl::StrJoin(entry.settings.connection.servers, ",");
  log::Info("watching a cluster", {{"cluster", name}, {"servers", servers}});
}

void WatchedClusters::StopRemoved() {
  for (auto& [name, removed] : removed_) {
    if (removed.stopped.valid()) continue;
    try {
      removed.stopped = std::async(std::launch::async, [&watch = removed.watch] { watch.reset(); });
    } catch (const std::system_error& error) {
      log::Error("cannot start a thread to stop watching a cluster; trying again",
                 {{"cluster", name}, {"error", error.what()}});
    }
  }
  std::erase_if(removed_, [](const auto& removed) {
    const std::future<void>& stopped = removed.second.stopped;
    return stopped.valid() && stopped.wait_for(Duration(0)) == std::future_status::ready;
  });
}

}  // namespace lagwatch::app
