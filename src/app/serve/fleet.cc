#include "app/serve/fleet.h"

#include <absl/strings/str_join.h>

#include <system_error>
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
    if (members_.contains(name)) continue;
    log::Info("no longer watching a cluster", {{"cluster", name}});
    if (member.watch != nullptr) {
      leavers_[name].watch = std::move(member.watch);
    } else {
      publication_.Remove(name);
    }
  }
  StartWaiting();
}

void Fleet::StartWaiting() {
  StopLeavers();
  for (auto& [name, member] : members_) {
    if (member.watch != nullptr) continue;
    if (leavers_.contains(name)) {
      log::Warn("a cluster starts again once its last poll has timed out", {{"cluster", name}});
    } else {
      Start(name, member);
    }
  }
}

void Fleet::Start(const std::string& name, Member& member) {
  try {
    member.watch = std::make_unique<ClusterWatch>(member.settings, publication_);
  } catch (const std::system_error& error) {
    publication_.Add(name);  // So that lagwatch_up says 0 meanwhile.
    log::Error("cannot start a thread to watch a cluster; trying again",
               {{"cluster", name}, {"error", error.what()}});
    return;
  }
  const std::string servers = absl::StrJoin(member.settings.connection.servers, ",");
  log::Info("watching a cluster", {{"cluster", name}, {"servers", servers}});
}

void Fleet::StopLeavers() {
  for (auto& [name, leaver] : leavers_) {
    if (leaver.stopped.valid()) continue;
    try {
      leaver.stopped = std::async(std::launch::async, [&watch = leaver.watch] { watch.reset(); });
    } catch (const std::system_error& error) {
      log::Error("cannot start a thread to stop watching a cluster; trying again",
                 {{"cluster", name}, {"error", error.what()}});
    }
  }
  std::erase_if(leavers_, [](const auto& entry) {
    const std::future<void>& stopped = entry.second.stopped;
    return stopped.valid() && stopped.wait_for(Duration(0)) == std::future_status::ready;
  });
}

}  // namespace lagwatch::app
