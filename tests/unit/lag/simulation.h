// A small cluster in fake time, which feeds a Calculator and answers its questions as Kafka does.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "lag/calculator.h"

namespace lagwatch {

inline void PrintTo(Status status, std::ostream* out) { *out << Name(status); }

template <typename T>
void PrintTo(Maybe<T> value, std::ostream* out) {
  if (!value) {
    *out << "unknown";
  } else if constexpr (requires { (*value).time_since_epoch(); }) {
    *out << Seconds((*value).time_since_epoch());
  } else {
    *out << static_cast<double>(*value);
  }
}

}  // namespace lagwatch

namespace lagwatch::lag {

using namespace std::chrono_literals;

// One partition, with the truth about each of its records.
class Log {
 public:
  enum class Kind : std::uint8_t { kData, kMarker, kAborted };

  static constexpr std::int64_t kRecordBytes = 100;

  explicit Log(const Moment& now) : now_(&now) {}

  void Write(std::int64_t count = 1, Kind kind = Kind::kData);
  void WriteTransaction(std::int64_t count, Kind kind = Kind::kData);
  void DeleteBefore(std::int64_t offset);
  void Compact(std::int64_t from, std::int64_t to);  // Removes [from, to).
  void Truncate(std::int64_t offset);

  // How long the first readable record from `offset` on has waited; 0 without one.
  [[nodiscard]] double Wait(std::int64_t offset) const;
  // The first offset that is younger than `age`.
  [[nodiscard]] std::int64_t OffsetAged(Duration age) const;
  [[nodiscard]] std::int64_t Bytes() const { return (end - start) * kRecordBytes; }
  void Answer(Question& question) const;

  std::int64_t start = 0;
  std::int64_t end = 0;
  std::optional<std::int64_t> open_from;    // A transaction that has not ended.
  std::function<WallTime(WallTime)> stamp;  // The producer's clock, if it is not right.
  BrokerId leader{1};
  bool reachable = true;

 private:
  // The records in [from, to), which were written together.
  struct Run {
    std::int64_t from;
    std::int64_t to;
    Kind kind;
    Instant arrived;
    WallTime stamp;
    WallTime latest_stamp;  // Of those up to here.
  };

  [[nodiscard]] const Run* NextReadable(std::int64_t offset) const;
  void SplitAt(std::int64_t offset);
  void Remove(std::int64_t from, std::int64_t to);

  const Moment* now_;
  std::vector<Run> runs_;
};

struct SimulatedTopic {
  std::int64_t id = 0;
  std::map<PartitionId, Log> partitions;
  Retention retention;
};

struct SimulatedGroup {
  std::string protocol{kClassicProtocol};
  std::map<std::string, std::map<PartitionId, std::int64_t>> commits;
  std::optional<Membership> membership = Membership{GroupState::kEmpty};
  bool reachable = true;
};

// Where a test names no group or topic, it means these.
inline constexpr auto kGroup = "billing";
inline constexpr auto kTopic = "orders";

using Statuses = std::set<Status>;
using Flagged = std::map<std::string_view, std::int32_t>;

Flagged FlagsOf(const TopicLag& lag);
Member Owning(const std::string& id, std::vector<PartitionId> partitions);

class Simulation {
 public:
  using Step = std::function<void()>;

  Simulation();

  // These create what they name.
  SimulatedTopic& Topic(const std::string& name = kTopic);
  Log& Partition(PartitionId id = 0, const std::string& topic = kTopic);
  SimulatedGroup& Group(const std::string& name = kGroup) { return groups[name]; }
  std::int64_t& Commit(PartitionId id = 0, const std::string& topic = kTopic,
                       const std::string& group = kGroup);
  void SetMembers(std::vector<Member> members, GroupState state = GroupState::kStable);

  // Time passes unwatched, with a call of `step` after each `tick`.
  void Pass(Duration duration, const Step& step = {}, Duration tick = 1s);
  // Polls at once, then answers every question.
  void PollNow();
  // Each poll comes an interval after the last, with a call of `each_second` on the way.
  void Poll(int count = 1, const Step& each_second = {});
  void Run(Duration duration, const Step& each_second = {});
  // How long it takes until the status is `status`; an hour at most.
  Duration RunUntil(Status status, const Step& each_second = {});
  // True in the first second of each period.
  [[nodiscard]] bool Every(Duration period) const;

  // From the last report.
  [[nodiscard]] const GroupReport& Reported(const std::string& group = kGroup) const;
  [[nodiscard]] const TopicLag& Lag(const std::string& topic = kTopic,
                                    const std::string& group = kGroup) const;

  Moment now;
  config::Cluster settings;
  std::map<std::string, SimulatedTopic> topics;
  std::map<std::string, SimulatedGroup> groups;
  bool may_read = true;  // Without it, Describe is the only right.
  bool may_see_sizes = true;
  std::set<BrokerId> down;
  RebalanceSource source = RebalanceSource::kPoll;
  std::vector<EpochEvent> events;      // For the next sample.
  std::function<bool()> loses_answer;  // Asked for each question.
  std::function<int()> polls_late;     // If set, how long each broker's look-ups by time take.
  std::function<void(Sample&)> edit_sample;  // Before it is folded in.
  std::function<void()> after_each_poll;     // Before its questions are answered.

  Report report;
  Statuses statuses;            // All that any group has had.
  std::vector<Question> asked;  // After the last poll.
  std::int64_t rounds = 0;      // Likewise.
  std::int64_t probes = 0;      // Since the start.
  std::int64_t fetches = 0;

  Calculator calculator;

 private:
  // The look-ups that one broker is still working on. It is sent no others meanwhile.
  struct SlowRequest {
    int polls_left = 0;
    std::vector<Question> questions;
  };

  [[nodiscard]] Sample Take();
  void Answer(Questions& questions);
  void DeliverLateAnswers();

  std::map<BrokerId, SlowRequest> slow_requests_;
  std::int64_t topic_ids_ = 0;
  bool following_ = false;
};

}  // namespace lagwatch::lag
