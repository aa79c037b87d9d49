#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "world.h"

namespace lagwatch::days {

// What Kafka keeps of one group, which exists from its first member or commit.
class Coordinator {
 public:
  Coordinator(World& world, std::string group, bool has_members);

  void Commit(const std::string& topic, PartitionId partition, std::int64_t offset);
  // The members own nothing until the rebalance is settled.
  void BeginRebalance(std::vector<Member> members);
  void Settle(std::vector<Member> members);
  void Delete();

  [[nodiscard]] bool Exists() const { return world_.kafka.groups.contains(name_); }

 private:
  lag::SimulatedGroup& Group();

  World& world_;
  std::string name_;
  bool has_members_;
  std::int32_t generation_ = 0;
};

}  // namespace lagwatch::days
