#pragma once

#include <cstdint>
#include <expected>
#include <string>

namespace lagwatch::kafka {

// A broker's error code, which can be any number, or one of lagwatch's own.
enum class Error : std::int16_t {
  kNone = 0,
  kOffsetOutOfRange = 1,
  kUnknownTopicOrPartition = 3,
  kLeaderNotAvailable = 5,
  kNotLeaderOrFollower = 6,
  kCoordinatorLoadInProgress = 14,
  kCoordinatorNotAvailable = 15,
  kNotCoordinator = 16,
  kInvalidTopic = 17,
  kTopicAuthorizationFailed = 29,
  kGroupAuthorizationFailed = 30,
  kClusterAuthorizationFailed = 31,
  kUnsupportedSaslMechanism = 33,
  kIllegalSaslState = 34,
  kUnsupportedVersion = 35,  // Also when a broker does not offer a request at all.
  kGroupIdNotFound = 69,
  kFencedLeaderEpoch = 74,
  kUnknownLeaderEpoch = 75,
  kOffsetNotAvailable = 78,
  kRebootstrapRequired = 129,

  // lagwatch's own. Kafka has no code below -1.
  kTimedOut = -1001,
  kDisconnected = -1002,
  kMalformedAnswer = -1003,
  kAnswerTooLarge = -1004,
  kTooManyRecords = -1005,  // More were written between two polls than lagwatch will hold.
};

// Authorization failed, for a topic, a group or the cluster.
bool IsDenied(Error error);
// The topic or partition does not exist, or no topic can have that name.
bool IsNoSuchTopic(Error error);
// Another broker leads or coordinates now, or none does yet.
bool IsMoved(Error error);

// Kafka's name, such as NOT_COORDINATOR. The set of names is small whatever code a broker sends, so
// a name can be a metric's label.
std::string Name(Error error);

template <typename T>
using Result = std::expected<T, Error>;

}  // namespace lagwatch::kafka
