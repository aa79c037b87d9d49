#include "kafka/error.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <span>
#include <utility>

namespace lagwatch::kafka {

bool IsDenied(Error error) {
  using enum Error;
  return error == kTopicAuthorizationFailed || error == kGroupAuthorizationFailed ||
         error == kClusterAuthorizationFailed;
}

bool IsNoSuchTopic(Error error) {
  using enum Error;
  return error == kUnknownTopicOrPartition || error == kInvalidTopic;
}

bool IsMoved(Error error) {
  using enum Error;
  return error == kNotCoordinator || error == kCoordinatorNotAvailable ||
         error == kNotLeaderOrFollower || error == kLeaderNotAvailable ||
         error == kFencedLeaderEpoch || error == kUnknownLeaderEpoch ||
         error == kOffsetNotAvailable;
}

std::string Name(Error error) {
  using enum Error;
  if (error == kTimedOut) return "TIMED_OUT";
  if (error == kDisconnected) return "TRANSPORT";
  if (error == kMalformedAnswer) return "MALFORMED_ANSWER";
  if (error == kAnswerTooLarge) return "ANSWER_TOO_LARGE";
  if (error == kTooManyRecords) return "QUEUE_FULL";

  const rd_kafka_err_desc* first = nullptr;
  std::size_t count = 0;
  rd_kafka_get_err_descs(&first, &count);
  const std::span table(first, count);
  const int code = std::to_underlying(error);
  const auto known = std::ranges::find_if(
      table, [&](const auto& entry) { return entry.code == code && entry.name != nullptr; });
  // Below -1 the table holds the library's own errors, which no broker means.
  return known != table.end() && code >= -1 ? known->name : "UNKNOWN";
}

}  // namespace lagwatch::kafka
