#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "consumer.h"
#include "fate.h"
#include "stream.h"
#include "workloads.h"
#include "world.h"

namespace lagwatch::days {

// All producers and consumers of a cluster.
class Clients {
 public:
  struct Group {
    const Workload* workload;
    Design design;
    Consumer consumer;
    std::optional<Fate> fate;
  };

  // Gives them a week of history, which ends as Prometheus starts.
  explicit Clients(World& world);

  void Act();

  [[nodiscard]] const std::deque<Group>& Groups() const { return groups_; }

 private:
  void AddAll(std::span<const Workload> workloads);
  void Add(const Workload& workload, int number);
  Stream& NextSharedTopic();
  void CheckHealth(const Group& group) const;
  void LeaveOldCommits(const std::string& group, Time age);

  World& world_;
  std::deque<Stream> streams_;  // The shared ones first.
  std::size_t shared_topics_ = 0;
  std::size_t shared_topics_given_ = 0;
  std::deque<Group> groups_;
  IncidentCounts counts_;
  Time last_acted_ = -kNever;
  Time resumed_{};  // After Kafka was last out of reach.
};

}  // namespace lagwatch::days
