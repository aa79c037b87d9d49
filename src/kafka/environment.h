// Everything that a poll needs from outside the process: the time, connections to brokers, and
// readers of records. kafka/net/network.h is the real thing; tests put a simulated cluster here.
//
// Only Environment::Wait and the calls that take a deadline block. All of it is for one thread,
// except Environment::Wake.
#pragma once

#include <cstdint>
#include <expected>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <variant>
#include <vector>

#include "config/configuration.h"
#include "kafka/connection_error.h"
#include "kafka/error.h"
#include "kafka/login/credentials.h"
#include "kafka/protocol/handshake.h"
#include "model/question.h"
#include "model/sample.h"
#include "model/units.h"

namespace lagwatch::kafka {

// One connection to one address. It opens in the background, and closes when it is destroyed.
class Connection {
 public:
  // The login is done, and requests may be sent.
  struct Ready {
    ApiVersions::Response versions;
    std::optional<Duration> session_lifetime;  // After this the broker hangs up on a request.
  };
  // The response to the oldest request that has not been answered.
  struct Answer {
    std::shared_ptr<const void> buffer;
    std::string_view body;  // In `buffer`.
  };
  // That response was over the size limit. The connection has been closed, so as not to receive it.
  struct TooLarge {};
  // Nothing follows TooLarge or a ConnectionError.
  using Event = std::variant<Ready, Answer, TooLarge, ConnectionError>;

  virtual ~Connection() = default;

  // Queues a request. Call it only after Ready. A failure comes as an event.
  virtual void Send(const Api& api, std::int16_t version, std::string_view body) = 0;
  // The oldest event that has not been taken yet. Events arise in Environment::Wait.
  virtual std::optional<Event> NextEvent() = 0;

  // A counter that rises with each step that is completed, and with each part of an answer that
  // arrives. It tells a slow broker from a silent one.
  [[nodiscard]] virtual std::uint64_t Progress() const = 0;
  [[nodiscard]] virtual Step CurrentStep() const = 0;
};

using LogPositions = std::map<PartitionId, Offset>;

// Reads partitions of __consumer_offsets in the background. It reads uncommitted, so that one
// application's open transaction cannot hide every group's records.
class LogFollower {
 public:
  // What has been read since the last Take.
  struct News {
    std::vector<EpochEvent> events;
    std::unordered_set<std::string> groups;       // The ids that had a record of any type.
    std::unordered_set<std::string> undecodable;  // Those whose generation could not be read.
    // Everything before these has been read. A partition appears once a broker has served it.
    LogPositions positions;
    std::optional<Error> failure;  // Records were or will be missed.
  };

  virtual ~LogFollower() = default;

  // Adds a partition to those that are read.
  virtual void Start(PartitionId partition, Offset from) = 0;
  // Waits until all before `ends` has been read, reading has failed, or `deadline` has come.
  virtual void Await(const LogPositions& ends, Instant deadline) = 0;
  // Never waits. After a `failure` nothing more is read.
  virtual News Take() = 0;
};

// Finds the next record that a consumer would be given. This is lagwatch's only read of a user's
// topic: it takes the offset, and never looks at the key or the value.
class NextRecordFinder {
 public:
  virtual ~NextRecordFinder() = default;

  // Answers what it can by `deadline`. Returns the topics that it may not read.
  virtual std::vector<std::string> Answer(std::span<Question* const> questions,
                                          Instant deadline) = 0;
  // Reaches a broker and reads nothing, or says why it could not by `deadline`.
  virtual std::optional<ConnectionError> TryConnecting(Instant deadline) = 0;
};

// One login to a cluster, shared by every connection and reader that it opens. It keeps its token
// or ticket fresh. What it has opened may outlive it, and no destructor waits for the network.
class Session {
 public:
  // The error is a cause for the log.
  template <typename T>
  using Opened = std::expected<std::unique_ptr<T>, std::string>;

  virtual ~Session() = default;

  // Returns at once. A failure comes as an event of the connection.
  virtual std::unique_ptr<Connection> Connect(const config::Address& address,
                                              bool is_bootstrap) = 0;
  // `servers` are comma-separated host:port. A record is seen at most `delay` late.
  virtual Opened<LogFollower> FollowLog(const std::string& servers, Duration timeout,
                                        Duration delay) = 0;
  virtual Opened<NextRecordFinder> FindRecords(const std::string& servers, Duration timeout) = 0;
};

// The clock, and the place where connections do their work.
class Environment {
 public:
  virtual ~Environment() = default;

  [[nodiscard]] virtual Moment Now() const = 0;

  // Lets the connections work. Returns at `deadline`, or sooner if one of them may have an event.
  // What has already arrived is read even if `deadline` has passed.
  virtual void Wait(Instant deadline) = 0;
  // Waits until `deadline` without reading from any connection. Wake does not end it.
  virtual void Sleep(Instant deadline) = 0;
  // Ends the present or the next Wait. Safe from any thread.
  virtual void Wake() = 0;

  // Asks no broker. `cluster` names it in the log. Sessions must not outlive the Environment.
  virtual Session::Opened<Session> StartSession(const std::string& cluster,
                                                const Credentials& credentials) = 0;
};

}  // namespace lagwatch::kafka
