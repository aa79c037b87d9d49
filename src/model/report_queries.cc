#include "model/report_queries.h"

#include "model/sorted.h"

namespace lagwatch {

const GroupReport* FindGroup(const Report& report, std::string_view name) {
  return FindSorted(report.groups, name, &GroupReport::name);
}

const TopicReport* FindTopic(const Report& report, std::string_view name) {
  return FindSorted(report.topics, name, &TopicReport::name);
}

const PartitionReport* FindPartition(const Report& report, std::string_view topic, PartitionId id) {
  const TopicReport* found = FindTopic(report, topic);
  return found != nullptr && id < std::ssize(found->partitions) ? &found->partitions[id] : nullptr;
}

const Member* FindOwner(const GroupReport& group, const PartitionLag& partition) {
  return partition.owner && group.membership ? &group.membership->members.at(*partition.owner)
                                             : nullptr;
}

Maybe<double> SumOf(const GroupReport& group, Maybe<float> TopicLag::* rate) {
  Maybe<double> sum;
  for (const TopicLag& topic : group.topics) {
    if (topic.*rate) sum = sum.Or(0) + *(topic.*rate);
  }
  return sum;
}

Maybe<std::int64_t> MemberCount(const GroupReport& group) {
  if (!group.membership) return std::nullopt;
  return std::ssize(group.membership->members);
}

}  // namespace lagwatch
