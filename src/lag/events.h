#pragma once

#include <absl/container/btree_set.h>

#include <functional>

#include "model/event.h"
#include "model/report.h"

namespace lagwatch::lag {

// Tells what happened to the groups between two reports of one cluster. For one thread.
//
// A change of status is an event if trouble begins, changes or ends, if a group becomes inactive or
// wakes, or if it alone can no longer be measured. A start of lagwatch or an outage of Kafka makes
// every group `unknown` for a while, and that is no news about any of them.
class EventFinder {
 public:
  static constexpr std::size_t kMostPartitions = 8;  // In one event.

  // Passes each to `tell` as it is found, since there may be one for every group.
  void Find(const Report& before, const Report& after, const std::function<void(Event)>& tell);

 private:
  bool IsNews(const GroupReport& before, const GroupReport& after, bool cluster_answers);

  // The groups whose last status event was for the worse. Their recovery is an event too.
  absl::btree_set<InternedString> awaiting_recovery_;
};

}  // namespace lagwatch::lag
