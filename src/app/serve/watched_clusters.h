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
class WatchedClusters {
 public:
  // `publication` must outlive this.
  explicit WatchedClusters(Publication& publication) : publication_(publication) {}

  // Starts, reconfigures and stops watches until they match `clusters`. A cluster is known by its
  // name, and keeps its history and counters for as long as it keeps that. Never waits.
  void Reconcile(std::span<const config::Cluster> clusters);

  // Does what had to wait; call it every so often. Two watches must not publish under one name, so
  // a cluster that returns waits until its old watch has stopped. Any may have to wait for a
  // thread.
  void StartWaiting();

 private:
  struct Entry {
    config::Cluster settings;
    std::unique_ptr<ClusterWatch> watch;  // Null while it waits.
  };

  // A watch can take a broker's time-out to stop, so each stops on a thread of its own.
  struct RemovedWatch {
    std::unique_ptr<ClusterWatch> watch;  // That thread's alone, once it has started.
    std::future<void> stopped;            // Not valid until then.
  };

  void Start(const std::string& name, Entry& entry);
  void StopRemoved();

  Publication& publication_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, RemovedWatch> removed_;
};

}  // namespace lagwatch::app
