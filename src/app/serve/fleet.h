#pragma once

#include <future>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "app/serve/cluster_watch.h"
#include "app/serve/publication.h"
#include "config/settings.h"

namespace lagwatch::app {

// One ClusterWatch for each configured cluster. For use from one thread.
class Fleet {
 public:
  // `publication` must outlive this.
  explicit Fleet(Publication& publication) : publication_(publication) {}

  // Starts, reconfigures and stops watches until they match `clusters`. A cluster is known by its
  // name, and keeps its history and counters for as long as it keeps that. Never waits.
  void Match(std::span<const config::Cluster> clusters);

  // Two watches must not publish under one name, so a cluster that returns while its old watch is
  // still stopping is started by a later call of this.
  void StartWaiting();

 private:
  struct Member {
    config::Cluster settings;
    std::unique_ptr<ClusterWatch> watch;  // Null while it waits.
  };

  Publication& publication_;
  std::map<std::string, Member> members_;
  // A watch can take a broker's time-out to stop, so each stops on a thread of its own.
  std::map<std::string, std::future<void>> stopping_;
};

}  // namespace lagwatch::app
