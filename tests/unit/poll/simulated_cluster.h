// A Kafka cluster as plain values, which tests change at will. Offsets are functions of time, so
// the truth at any moment can be told afterwards.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kafka/connection_error.h"
#include "kafka/protocol/topics.h"
#include "model/sample.h"

namespace lagwatch::poll::simulation {

using namespace std::chrono_literals;

// On the wall clock too, where records with stamps near zero would be distrusted.
inline constexpr Instant kBeginning{std::chrono::days(20'000)};

struct SimulatedCluster;

struct SimulatedBroker {
  enum class State : std::uint8_t { kRunning, kKilled, kFrozen };

  State state = State::kRunning;
  bool fenced = false;                           // The cluster does not list it.
  bool loading = false;                          // It refuses all questions about groups.
  std::optional<kafka::ConnectionError> rebuff;  // What each new connection ends with.
  Duration throttle{};
  std::map<std::int16_t, Duration> delays;  // What a request takes, by API key.
  Duration time_look_up_delay{};
  Duration time_per_group{};  // In an OffsetFetch.
  // If set, it has lost touch with the controller, and answers as if nothing had changed since.
  std::shared_ptr<const SimulatedCluster> old_view;
};

struct SimulatedTopic {
  // A record a millisecond.
  [[nodiscard]] Offset End(Instant time) const {
    return Offset{std::max(Duration(0), time - created).count()};
  }
  // Groups are this far behind, and records are deleted as soon as they are read. So a start that
  // is read after a commit, or an end before it, is on the wrong side of it.
  [[nodiscard]] Offset Committed(Instant time) const { return End(time - 2ms); }
  [[nodiscard]] Offset Start(Instant time) const { return keeps_all ? Offset{0} : Committed(time); }

  TopicId id{};
  Instant created;
  std::vector<BrokerId> leaders;
  bool keeps_all = false;
};

struct SimulatedGroup {
  enum class Kind : std::uint8_t { kClassic, kConsumer, kCommitsOnly, kShare, kStreams };

  Kind kind = Kind::kClassic;
  std::vector<std::string> topics;
  std::int32_t members = 1;
  std::int32_t generation = 1;
  std::optional<Offset> fixed_commit;      // Otherwise it keeps up.
  std::string protocol_type = "consumer";  // Of a classic group. Its clients choose it.
  bool broken_assignment = false;
  bool not_ready = false;         // Of a streams group.
  bool state_unreadable = false;  // Of a share group: the broker that keeps it does not answer.
  Duration share_offsets_delay{};
  bool denied = false;
  int life = 0;  // Differs for a group that is created again.
};

// A partition of __consumer_offsets. Its offsets are milliseconds since kBeginning.
struct LogPartition {
  BrokerId leader{};
  std::int32_t leader_epoch = 0;
  Instant moved;
  Instant caught_up;  // Until then its leader serves older commits, and no end.
};

struct LogRecord {
  PartitionId partition = 0;
  Instant time;
  std::string group;
  EpochEvent event;
};

struct SimulatedCluster {
  enum class Log : std::uint8_t {
    kReadable,
    kHidden,
    kStaysEmpty,
    kUndecodable,  // Its groups' records are in an unknown form.
    kOutOfReach,   // The follower gets no further.
  };

  // Brokers 1 to `broker_count`, and an offsets log of six partitions.
  explicit SimulatedCluster(int broker_count = 3);

  void CreateTopic(const std::string& name, int partitions);
  void DeleteTopic(const std::string& name);
  void CreateGroup(const std::string& id, SimulatedGroup group);
  void DeleteGroup(const std::string& id);
  void Rebalance(const std::string& id, std::int32_t members);
  void MoveCoordinators(PartitionId partition, BrokerId to, Duration catch_up = {});
  // Kafka 1.0's.
  void OfferOldVersions();

  [[nodiscard]] PartitionId PartitionOf(const std::string& group) const;
  [[nodiscard]] BrokerId CoordinatorOf(const std::string& group) const {
    return log.at(PartitionOf(group)).leader;
  }
  [[nodiscard]] Commits CommitsAt(const SimulatedGroup& group, Instant time) const;
  [[nodiscard]] Membership MembersOf(const SimulatedGroup& group) const;
  [[nodiscard]] Offset LogEnd() const;

  Instant now = kBeginning;
  std::map<BrokerId, SimulatedBroker> brokers;
  std::map<std::string, SimulatedTopic, std::less<>> topics;
  std::map<std::string, SimulatedGroup, std::less<>> groups;  // By raw id.

  std::vector<LogPartition> log;
  std::vector<LogRecord> records;
  Log log_state = Log::kReadable;
  Duration follower_delay{};  // How old a record must be before the follower has read it.
  std::optional<PartitionId> hashed_partitions;  // If brokers go by another count than the log's.
  bool other_hash = false;

  std::map<std::int16_t, std::int16_t> newest_versions;  // By API key; -1 for none at all.
  std::optional<Duration> session_lifetime;
  Duration round_trip = 2ms;
  std::size_t max_answer_bytes = 100'000'000;
  std::set<std::string> unlisted_topics;  // Left out when all topics are asked for.
  std::function<void(BrokerId, kafka::Metadata::Response&)> rewrite_metadata;
  std::function<void(std::string&)> rewrite_answer;

  Duration finder_login{};
  std::string unfetchable_topic;  // A finder waits for its records in vain.
  int finders_opened = 0;

  int lives = 0;
};

using Kind = SimulatedGroup::Kind;
using Log = SimulatedCluster::Log;
using State = SimulatedBroker::State;

// The body of `broker`'s response to a request.
std::string Respond(const SimulatedCluster& cluster, BrokerId broker, const kafka::Api& api,
                    std::int16_t version, std::string_view request);

}  // namespace lagwatch::poll::simulation
