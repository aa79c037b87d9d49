#include "outside/zookeeper_layouts.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "model/outside.h"
#include "model/text.h"
#include "outside/json_formats.h"
#include "outside/offsets.h"

namespace lagwatch::outside {
namespace {

using enum Problem::Kind;

constexpr std::string_view kStormLeaf = "partition_";

std::unexpected<Problem> Malformed(const Node& node, std::string_view what) {
  return Fail(kMalformed, absl::StrCat(node.path, " ", what));
}

const Node* FirstRefused(const Node& node) {
  if (node.refusal) return &node;
  for (const Node& child : node.children) {
    if (const Node* refused = FirstRefused(child)) return refused;
  }
  return nullptr;
}

// Some writers create a node first, and fill it afterwards.
bool Filled(const Node& node) { return node.data && !node.data->empty(); }

std::span<const Node> Under(const Node& group, std::string_view name) {
  const auto child = std::ranges::find(group.children, name, &Node::Name);
  return child == group.children.end() ? std::span<const Node>() : child->children;
}

struct PartitionNode {
  std::string topic;
  PartitionId partition = 0;
  const Node* node = nullptr;
};

Result<std::vector<PartitionNode>> Partitions(std::span<const Node> topics) {
  std::vector<PartitionNode> partitions;
  for (const Node& topic : topics) {
    for (const Node& node : topic.children) {
      const auto partition = ParsePartition(node.Name());
      if (!IsTopicName(topic.Name()) || !partition)
        return Malformed(node, "does not end in TOPIC/PARTITION");
      if (Filled(node)) partitions.push_back({std::string(topic.Name()), *partition, &node});
    }
  }
  return partitions;
}

// A consumer registers as ID, and its threads own partitions as ID-0, ID-1 and so on. Programs that
// copy the layout may name owners without registering.
Membership Members(const Node& group, std::span<const PartitionNode> owned) {
  std::map<std::string, std::vector<Assignment>> shares;
  for (const Node& registered : Under(group, "ids")) {
    shares.try_emplace(ValidText(registered.Name()));
  }
  for (const auto& [topic, partition, node] : owned) {
    const std::string thread = ValidText(*node->data);
    const std::string consumer = thread.substr(0, thread.rfind('-'));
    auto& share = shares[!shares.contains(thread) && shares.contains(consumer) ? consumer : thread];
    if (share.empty() || share.back().topic != topic) share.emplace_back(topic);
    share.back().partitions.push_back(partition);
  }
  Membership membership{.state = shares.empty() ? GroupState::kEmpty : GroupState::kStable};
  for (auto& [id, share] : shares)
    membership.members.push_back({.id = id, .assignments = std::move(share)});
  Sort(membership);
  return membership;
}

Step ChooseConsumers(RelativePath relative_path) {
  if (relative_path.size() == 1) return Step::kList;
  if (relative_path[1] != "offsets" && relative_path[1] != "owners" && relative_path[1] != "ids")
    return Step::kSkip;
  return relative_path.size() == 4 ? Step::kRead : Step::kList;
}

Result<Position> InterpretConsumers(const Node& group) {
  const auto committed = Partitions(Under(group, "offsets"));
  if (!committed) return std::unexpected(committed.error());
  const auto owned = Partitions(Under(group, "owners"));
  if (!owned) return std::unexpected(owned.error());
  Offsets offsets;
  for (const auto& [topic, partition, node] : *committed) {
    std::int64_t offset = 0;
    if (!absl::SimpleAtoi(*node->data, &offset)) return Malformed(*node, "does not hold a number");
    offsets.Add(topic, partition, offset);
  }
  return Position{offsets.Sorted(), Members(group, *owned)};
}

Step ChooseStorm(RelativePath relative_path) {
  const std::string_view name = relative_path.back();
  if (relative_path.size() > 1 && name.starts_with(kStormLeaf) &&
      ParsePartition(name.substr(kStormLeaf.size()))) {
    return Step::kRead;
  }
  return relative_path.size() < 3 ? Step::kList : Step::kSkip;
}

// Gives the first node that is not a spout's offset, or null.
const Node* AddStormOffsets(const Node& node, Offsets& offsets) {
  if (Filled(node) && AddStormOffset(*node.data, offsets) != Parsed::kAdded) return &node;
  for (const Node& child : node.children) {
    if (const Node* malformed = AddStormOffsets(child, offsets)) return malformed;
  }
  return nullptr;
}

Result<Position> InterpretStorm(const Node& spout) {
  Offsets offsets;
  if (const Node* node = AddStormOffsets(spout, offsets))
    return Malformed(*node, "is not JSON with a topic, a partition and an offset");
  return Position{.commits = offsets.Sorted()};
}

}  // namespace

constinit const Layout kConsumersLayout{kZooKeeperProtocol, ChooseConsumers, InterpretConsumers};
constinit const Layout kStormLayout{kStormProtocol, ChooseStorm, InterpretStorm};

std::vector<Group> GroupsIn(const Node& root, const Layout& layout) {
  std::vector<Group> groups;
  for (const Node& child : root.children) {
    const Node* refused = FirstRefused(child);
    auto position = refused != nullptr
                        ? Fail(kUnreadable, absl::StrCat(refused->path, " ", *refused->refusal))
                        : layout.interpret(child);
    if (position && position->commits.empty()) continue;
    groups.push_back({ValidText(child.Name()), std::move(position)});
  }
  return groups;
}

}  // namespace lagwatch::outside
