#include "model/group.h"

#include <simdutf.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>

#include "model/sorted.h"

namespace lagwatch {

std::size_t CountCommits(const Commits& commits) {
  std::size_t count = 0;
  for (const TopicCommits& topic : commits) count += topic.commits.size();
  return count;
}

const TopicCommits* FindTopic(const Commits* commits, std::string_view topic) {
  if (commits == nullptr) return nullptr;
  return FindSorted(*commits, topic, &TopicCommits::topic);
}

Maybe<Offset> FindCommit(const TopicCommits* topic, PartitionId partition) {
  if (topic == nullptr) return std::nullopt;
  const std::optional<Commit> found = topic->commits.Find(partition);
  return found ? Maybe(found->offset) : std::nullopt;
}

void Sort(Membership& membership) {
  std::ranges::sort(membership.members, {}, &Member::Identity);
  for (Member& member : membership.members) {
    std::ranges::sort(member.assignments, {}, &Assignment::topic);
    for (Assignment& assignment : member.assignments) std::ranges::sort(assignment.partitions);
  }
}

// Kafka takes Java's String.hashCode, which runs over UTF-16 code units.
PartitionId OffsetsPartitionOf(std::string_view group, PartitionId partition_count) {
  std::u16string units(group.size(), u'\0');
  units.resize(simdutf::convert_utf8_to_utf16(group.data(), group.size(), units.data()));
  std::uint32_t hash = 0;
  for (const char16_t unit : units) hash = (31 * hash) + unit;
  const auto signed_hash = static_cast<std::int32_t>(hash);
  if (signed_hash == std::numeric_limits<std::int32_t>::min()) return 0;
  return std::abs(signed_hash) % partition_count;
}

}  // namespace lagwatch
