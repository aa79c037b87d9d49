// Looks things up in a finished report.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/report.h"

namespace lagwatch {

// These give null for what the report does not hold.
const GroupReport* FindGroup(const Report& report, std::string_view name);
const TopicReport* FindTopic(const Report& report, std::string_view name);
const PartitionReport* FindPartition(const Report& report, std::string_view topic, PartitionId id);
const Member* FindOwner(const GroupReport& group, const PartitionLag& partition);

// Over the topics where it is known.
Maybe<double> SumOf(const GroupReport& group, Maybe<float> TopicLag::* rate);
Maybe<std::int64_t> MemberCount(const GroupReport& group);

}  // namespace lagwatch
