// What the page, the API and `describe` say about a whole group, and the order they list things in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/report.h"

namespace lagwatch::render {

// Over the topics where it is known.
Maybe<double> SumOf(const GroupReport& group, Maybe<double> TopicLag::* rate);
Maybe<std::int64_t> MemberCount(const GroupReport& group);

// Whether the true lag in seconds may be any amount above the reported one.
bool SecondsAreLowerBound(const TopicLag& topic);
bool SecondsAreLowerBound(const GroupReport& group);

// Why the group may have more backlog than its lag says; none if the lag covers all it reads.
std::optional<std::string> GapInLag(const Report& report, const GroupReport& group);

// These give null for what the report does not hold.
const GroupReport* FindGroup(const Report& report, const std::string& name);
const PartitionReport* FindPartition(const Report& report, const std::string& topic,
                                     PartitionId id);
const Member* FindOwner(const GroupReport& group, const PartitionLag& partition);

// By status, then by lag in seconds, then by lag.
bool IsWorse(const GroupReport& a, const GroupReport& b);

struct PartitionRow {
  const TopicLag* topic = nullptr;
  const PartitionLag* partition = nullptr;
};

// Those that lose data or stand still, then by lag in seconds, by lag, and by topic and number.
std::vector<PartitionRow> PartitionsWorstFirst(const GroupReport& group);

std::vector<std::string_view> FlagNames(Flags flags);

}  // namespace lagwatch::render
