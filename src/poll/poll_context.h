#pragma once

#include <algorithm>

#include "config/settings.h"
#include "poll/client/session_keeper.h"
#include "poll/error_tracker.h"

namespace lagwatch::poll {

// How long a poll may take. A broker that only just answers within the time-out still gets a turn
// in each of the five steps.
inline Duration LongestPoll(const config::Poll& poll) {
  return std::max(poll.interval, 5 * poll.timeout);
}

// What every step of one poll works with.
struct PollContext {
  const config::Cluster& settings;
  EventLoop& loop;
  ClusterSession& session;
  ErrorTracker& errors;
  // What has not been read by then is left for the next poll. Gaps that are flagged beat a page
  // that silently ages.
  Instant deadline;

  [[nodiscard]] Instant Now() const { return loop.Now(); }
  [[nodiscard]] ClusterClient& Client() const { return session.brokers; }
  [[nodiscard]] bool ListsCluster() const { return settings.scope.group_names.empty(); }

  // The end of a step that may use `share` of the time that is left. The later steps need the rest:
  // commits without ends give no lag at all.
  [[nodiscard]] Instant StepDeadline(double share) const {
    const Instant now = Now();
    return now + FromSeconds(share * Seconds(deadline - now));
  }
};

}  // namespace lagwatch::poll
