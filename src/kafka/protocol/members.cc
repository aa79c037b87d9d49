#include "kafka/protocol/members.h"

#include "kafka/protocol/groups.h"

namespace lagwatch::kafka {

std::optional<std::vector<Assignment>> DecodeAssignments(std::string_view bytes) {
  if (bytes.empty()) return std::vector<Assignment>{};  // Nothing has been assigned yet.
  Reader reader(bytes, /*version=*/0, /*flexible=*/false);
  ConsumerAssignment assignment;
  reader.Field(assignment);
  if (!reader.Good()) return std::nullopt;
  return ToAssignments(assignment.topics);
}

}  // namespace lagwatch::kafka
