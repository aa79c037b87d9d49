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

// Keeps one ClusterWatch running for each configured cluster. For one thread. If a watch cannot get
// a thread, that is logged, and StartWaiting tries again.
class WatchedClusters {
 public:
  // `publication` must outlive this.
  explicit WatchedClusters(Publication& publication) : publication_(publication) {}

  // Starts, reconfigures and stops watches until they match `clusters`. A cluster is known by its
  // name, and keeps its history and counters for as long as it keeps that. Never waits.
  void Reconcile(std::span<const config::Cluster> clusters);

  // Starts and stops the watches that had to wait; call it every so often. A watch waits if no
  // thread could be started. It also waits while an old watch of the same name is stopping, since
  // two must not publish under one name.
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
