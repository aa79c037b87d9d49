#pragma once

#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "config/settings.h"
#include "kafka/error.h"
#include "model/units.h"

namespace lagwatch::poll {

// Adds one to the metric of errors. The arguments are its labels.
using ErrorCounter = std::function<void(const std::string& request, const std::string& error)>;

// How long it is before something that was refused is tried again.
inline Duration RetryBackoff(const config::Poll& poll) { return 30 * poll.interval; }

// An operation on a kind of resource, as ACLs name them.
struct Right {
  std::string_view operation;
  std::string_view resource;
  std::string_view effect;  // What the user goes without.
};

inline constexpr Right kReadOffsetsTopic{"Read", "topic",
                                         "classic groups' rebalances cannot be counted exactly"};

// Counts and logs what goes wrong in one cluster. It also remembers the rights that were denied: a
// broker writes each denial to its audit log, so they are asked for again only rarely. For the
// cluster's thread.
class ErrorTracker {
 public:
  ErrorTracker(std::string cluster, ErrorCounter count)
      : cluster_(std::move(cluster)), count_(std::move(count)) {}

  void BeginPoll(Instant now, const config::Poll& poll);
  [[nodiscard]] const std::string& Cluster() const { return cluster_; }

  // Counts an error without logging it.
  void Count(std::string_view request, std::string_view error);
  // Counts an error and logs a warning. It logs only at debug level what is part of a cluster's
  // ordinary life, such as a leader that moved, and a denied right, which is ReportDenied's to
  // name.
  void Report(std::string_view request, kafka::Error error, Maybe<BrokerId> broker = {});

  // A broker asks lagwatch to wait, as it is over a quota.
  void ReportThrottle(Maybe<BrokerId> broker, Duration wait);
  // The sum of those waits since the last call.
  Duration TakeThrottled() { return std::exchange(throttled_, {}); }

  // Remembers that `right` was denied on the resource `name`, and logs that the first time. Rights
  // are told apart by address, so `right` must be a constant.
  void ReportDenied(const Right& right, const std::string& name);
  // True for RetryBackoff after a denial. Meanwhile the request should not be sent.
  [[nodiscard]] bool RecentlyDenied(const Right& right, const std::string& name) const;
  // Each right that has been refused, and on which name.
  [[nodiscard]] auto Denials() const { return std::views::keys(denied_at_); }

 private:
  std::string cluster_;
  ErrorCounter count_;
  Instant poll_began_;
  Duration backoff_{};
  Duration throttled_{};
  std::map<std::pair<const Right*, std::string>, Instant> denied_at_;
};

// For the `id` field of a log line; empty if there is no broker.
std::string IdText(Maybe<BrokerId> broker);

}  // namespace lagwatch::poll
