#include "poll/error_tracker.h"

#include "log/log.h"

namespace lagwatch::poll {

using kafka::Error;

void ErrorTracker::BeginPoll(Instant now, const config::Poll& poll) {
  poll_began_ = now;
  backoff_ = RetryBackoff(poll);
  // A right that has not been denied for this long has been granted, or is no longer needed.
  std::erase_if(denied_at_,
                [&](const auto& denial) { return now - denial.second > 100 * backoff_; });
}

void ErrorTracker::Count(std::string_view request, std::string_view error) {
  count_(std::string(request), std::string(error));
}

void ErrorTracker::Report(std::string_view request, Error error, Maybe<BrokerId> broker) {
  Count(request, Name(error));
  const log::Field cluster{"cluster", cluster_};
  const log::Field id{"id", IdText(broker)};
  const log::Field what{"request", std::string(request)};
  if (error == Error::kCoordinatorLoadInProgress) {
    log::Warn("a coordinator is still loading its groups", {cluster, id});
    return;
  }
  if (error == Error::kUnsupportedVersion) {
    log::Warn("a broker does not offer a request that lagwatch needs", {cluster, id, what});
    return;
  }
  const bool ordinary = IsMoved(error) || IsNoSuchTopic(error) || IsDenied(error);
  const auto write = ordinary ? log::Debug : log::Warn;
  write("a request failed", {cluster, id, what, {"error", Name(error)}});
}

void ErrorTracker::ReportThrottle(Maybe<BrokerId> broker, Duration wait) {
  throttled_ += wait;
  log::Warn("a quota throttles lagwatch; raise it for lagwatch's user or client id",
            {{"cluster", cluster_}, {"id", IdText(broker)}});
}

void ErrorTracker::ReportDenied(const Right& right, const std::string& name) {
  const bool first = denied_at_.insert_or_assign({&right, name}, poll_began_).second;
  if (!first) return;
  log::Warn("a right is missing", {{"cluster", cluster_},
                                   {"operation", std::string(right.operation)},
                                   {right.resource, name},
                                   {"effect", std::string(right.effect)}});
}

bool ErrorTracker::RecentlyDenied(const Right& right, const std::string& name) const {
  if (denied_at_.empty()) return false;
  const auto denial = denied_at_.find({&right, name});
  return denial != denied_at_.end() && poll_began_ - denial->second < backoff_;
}

std::string IdText(Maybe<BrokerId> broker) {
  return broker ? std::to_string(std::to_underlying(*broker)) : "";
}

}  // namespace lagwatch::poll
