// The healthy groups that a cluster may have.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "habits.h"
#include "stream.h"
#include "world.h"

namespace lagwatch::days {

// One group, with sizes drawn by chance.
struct Design {
  std::vector<Traffic> topics;  // Its own. Without any, it reads one of SharedTopics.
  Habits habits;
  std::optional<Time> left_a_topic;  // So long ago, leaving its commits on a shared one.
  std::optional<Time> stall_after;
  std::optional<Time> behind_after;
  std::optional<std::int64_t> lag_tolerance;
  std::optional<bool> expected;
};

enum class Role : std::uint8_t {
  kTroubled,   // It has incidents now and then.
  kSpared,     // It has none: they would never show, or its routine would blur them.
  kForgotten,  // Nobody cares about it.
};

struct Workload {
  std::string_view name;
  int groups;
  int groups_when_small;
  Design (*draw)(World&);
  Role role = Role::kTroubled;
};

std::span<const Workload> Workloads();
// Those whose members have a Capacity. Only clusters for diagnosis have them.
std::span<const Workload> WorkloadsWithCapacity();
std::vector<Traffic> SharedTopics();

}  // namespace lagwatch::days
