#include "outside/name_register.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace lagwatch::outside {
namespace {

std::string_view NameOf(const Candidate& candidate) { return candidate.group.name; }

// A name given to --group is in the sample, without a protocol, until Kafka says that it has no
// such group.
bool Confirmed(const Candidate& candidate) { return !candidate.group.protocol.empty(); }

}  // namespace

void NameRegister::Merge(std::vector<Claim> claims, std::vector<Candidate>& groups) {
  assert(std::ranges::is_sorted(groups, {}, NameOf));
  if (claims.empty() && holders_.empty()) return;
  decltype(holders_) holders;
  for (auto& [candidate, source] : claims) {
    std::string name = candidate.group.name.ToString();
    const std::string holder = source->qualifier + name + "@" + source->place;
    for (;; name.insert(0, source->qualifier)) {
      const auto kafka = std::ranges::lower_bound(groups, name, std::less(), NameOf);
      const bool taken = kafka != groups.end() && NameOf(*kafka) == name && Confirmed(*kafka);
      if (holders.try_emplace(name, taken ? "" : holder).second && !taken) break;
    }
    candidate.group.name = name;
  }
  std::erase_if(groups, [&](const Candidate& group) {
    return !Confirmed(group) && holders.contains(NameOf(group));
  });
  for (Claim& claim : claims) groups.push_back(std::move(claim.candidate));

  // A name that changes hands is left out of one sample, so that its history is not passed on.
  std::erase_if(groups, [&](const Candidate& group) {
    const auto before = holders_.find(NameOf(group));
    if (before == holders_.end()) return false;
    const auto now = holders.find(NameOf(group));
    return now == holders.end() ? !before->second.empty() : now->second != before->second;
  });
  std::ranges::sort(groups, {}, NameOf);
  holders_ = std::move(holders);
}

}  // namespace lagwatch::outside
