// Which shard serves what. Shards never talk to each other, so these depend on names alone.
#pragma once

#include <string_view>

#include "config/settings.h"
#include "model/group.h"

namespace lagwatch::poll {

// Kafka's default, assumed where __consumer_offsets cannot be seen.
inline constexpr PartitionId kDefaultOffsetsPartitions = 50;

inline bool OwnsOffsetsPartition(const config::Scope& scope, PartitionId partition) {
  return partition % scope.total_shards == scope.shard;
}

// Groups are split by their partition of __consumer_offsets, so a shard follows only its part.
inline bool OwnsGroup(const config::Scope& scope, std::string_view group,
                      PartitionId offsets_partitions) {
  return scope.total_shards == 1 ||
         OwnsOffsetsPartition(scope, OffsetsPartitionOf(group, offsets_partitions));
}

inline bool WatchesGroup(const config::Scope& scope, std::string_view group,
                         PartitionId offsets_partitions) {
  return scope.Includes(group) && OwnsGroup(scope, group, offsets_partitions);
}

inline bool OwnsTopic(const config::Scope& scope, std::string_view topic) {
  return OffsetsPartitionOf(topic, scope.total_shards) == scope.shard;
}

}  // namespace lagwatch::poll
