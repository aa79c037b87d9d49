#pragma once

#include <condition_variable>
#include <expected>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "kafka/error.h"
#include "kafka/login/credentials.h"
#include "model/sample.h"
#include "model/units.h"

struct rd_kafka_message_s;  // NOLINT(readability-identifier-naming)

namespace lagwatch::kafka {

class Fetcher;

using LogPositions = std::map<PartitionId, Offset>;

// Follows partitions of __consumer_offsets on a thread of its own. It reads uncommitted, so that
// one application's open transaction cannot hide every group's records.
class LogFollower {
 public:
  // What has been read since the last Take.
  struct News {
    std::vector<EpochEvent> events;
    std::map<std::string, Offset, std::less<>> last_records;  // Of any type, by group.
    // Everything before these has been read. A partition appears once a broker has served it.
    LogPositions positions;
    std::optional<Error> failure;  // Records were or will be missed.
  };

  // A record is seen at most `delay` late: letting records gather costs both sides far less.
  static std::expected<std::unique_ptr<LogFollower>, std::string> Open(
      const std::string& cluster, const Credentials& credentials, Duration timeout, Duration delay);
  ~LogFollower();

  void Start(PartitionId partition, Offset from);
  // Waits until all before `ends` has been read, reading has failed, or `deadline` has come.
  void Await(const LogPositions& ends, Instant deadline);
  News Take();

 private:
  explicit LogFollower(std::unique_ptr<Fetcher> fetcher);
  void Read(const rd_kafka_message_s& message);

  std::unique_ptr<Fetcher> fetcher_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  News news_;
  // A group's commits come in runs, so most records need no look-up.
  std::pair<const std::string, Offset>* last_group_ = nullptr;
  std::jthread thread_;
};

}  // namespace lagwatch::kafka
