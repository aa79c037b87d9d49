// Converts the members in Kafka's responses and records to the model's.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/group.h"
#include "model/text.h"

namespace lagwatch::kafka {

// Leaves the assignments empty.
template <typename Described>
Member ToMember(const Described& member) {
  Member result{.id = ValidText(member.id),
                .client_id = ValidText(member.client_id),
                .host = ValidText(member.host)};
  // Share groups have no static members.
  if constexpr (requires { member.instance_id; })
    result.instance_id = ValidText(member.instance_id);
  return result;
}

// A member's assignments, from a message's list of topics. Moves the partitions out of `topics`.
template <typename Topic>
std::vector<Assignment> ToAssignments(std::vector<Topic>& topics) {
  std::vector<Assignment> assignments;
  assignments.reserve(topics.size());
  for (Topic& topic : topics) {
    std::erase_if(topic.partitions, [](PartitionId partition) { return partition < 0; });
    if (topic.partitions.empty()) continue;
    assignments.push_back({ValidText(topic.name), std::move(topic.partitions)});
  }
  return assignments;
}

// The same from a classic consumer's bytes. None if they are not a ConsumerAssignment.
std::optional<std::vector<Assignment>> DecodeAssignments(std::string_view bytes);

}  // namespace lagwatch::kafka
