// What the stored formats have in common.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/group.h"

namespace lagwatch::outside {

// Whether Kafka allows it as the name of a topic.
bool IsTopicName(std::string_view text);
std::optional<PartitionId> ParsePartition(std::string_view text);

// Gathers offsets in any order.
class Offsets {
 public:
  // If a partition is added twice, the lower offset counts. A negative offset stands for none.
  void Add(const std::string& topic, PartitionId partition, std::int64_t offset);
  [[nodiscard]] Commits Sorted() const;

 private:
  std::map<std::string, std::map<PartitionId, Offset>> topics_;
};

}  // namespace lagwatch::outside
