#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "model/report.h"

namespace lagwatch::history {

// Remembers the client and host of each member that a recent rebalance names. A rebalance has only
// their identities, which in the consumer protocol are random, and the members may be long gone.
//
// One thread appends; any may read.
class RebalanceMembers {
 public:
  using ByIdentity = std::map<std::string, Member>;  // Without their assignments.

  // A group that `report` lacks is forgotten.
  void Append(const Report& report);

  // Never null. A member that came and went between two polls is not in it.
  [[nodiscard]] std::shared_ptr<const ByIdentity> Of(const InternedString& group) const;

 private:
  struct Group {
    std::shared_ptr<const Membership> settled;  // Those who leave next are among these.
    std::shared_ptr<const std::vector<Rebalance>> rebalances;
    std::shared_ptr<const ByIdentity> members;  // Those that `rebalances` name.
  };

  static void Update(const GroupReport& report, Group& group);

  mutable std::mutex mutex_;
  std::map<InternedString, Group> groups_;  // Only those that have had members.
};

}  // namespace lagwatch::history
