#include "render/summary.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <isa-l/crc64.h>

#include <algorithm>
#include <chrono>
#include <tuple>

namespace lagwatch::render {
namespace {

constexpr Duration kRecentSpan = std::chrono::minutes(10);

}  // namespace

bool IsWorse(const GroupReport& a, const GroupReport& b) {
  return std::tie(a.status, b.seconds, b.lag_sum) < std::tie(b.status, a.seconds, a.lag_sum);
}

RecentRebalances CountRecentRebalances(const GroupReport& group, WallTime now) {
  RecentRebalances recent;
  if (!group.recent_rebalances) return recent;
  for (const Rebalance& rebalance : *group.recent_rebalances) {
    if (now - rebalance.time > kRecentSpan) continue;
    recent.count += rebalance.count;
    recent.span = std::max(recent.span, now - rebalance.time);
  }
  return recent;
}

const TopicLag* LongestBlocked(const GroupReport& group) {
  const TopicLag* longest = nullptr;
  for (const TopicLag& topic : group.topics) {
    if (topic.blocker && (longest == nullptr || topic.blocker->age > longest->blocker->age))
      longest = &topic;
  }
  return longest;
}

std::string GroupId(std::string_view name) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(name.data());
  return absl::StrCat(absl::Hex(crc64_ecma_refl(0, bytes, name.size()), absl::kZeroPad16));
}

std::string_view BareHost(std::string_view host) { return absl::StripPrefix(host, "/"); }

std::vector<std::string_view> FlagNames(Flags flags) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < kFlagCount; ++index) {
    if (const auto flag = static_cast<Flag>(index); flags.Has(flag)) names.push_back(Name(flag));
  }
  return names;
}

}  // namespace lagwatch::render
