// How consumers lay their offsets out in ZooKeeper. Each child of the root may be a group.
#pragma once

#include <string_view>
#include <vector>

#include "outside/source.h"
#include "outside/tree.h"

namespace lagwatch::outside {

// Which nodes to copy, and how to read one group's offsets from the copy.
struct Layout {
  std::string_view protocol;
  Step (*choose)(RelativePath);
  Result<Position> (*interpret)(const Node& group);
};

// Kafka's old consumer: GROUP/offsets/TOPIC/PARTITION, the same under `owners`, and GROUP/ids/ID.
extern const Layout kConsumersLayout;
// Storm's spout: ID/partition_N, or ID/TOPIC/partition_N for a wildcard.
extern const Layout kStormLayout;

// The groups under `root`. It leaves out children without offsets: they keep them elsewhere, or are
// no groups at all.
std::vector<Group> GroupsIn(const Node& root, const Layout& layout);

}  // namespace lagwatch::outside
