#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kafka/environment.h"
#include "model/sample.h"
#include "poll/groups/group_poll.h"

namespace lagwatch::poll {

// Follows __consumer_offsets, from its end, for the generations of classic groups, which no request
// tells. The log counts for a group only while it is read, is current, and holds that group's
// records in a form that is understood. Otherwise the polls count, and the sample says so. For the
// cluster's thread.
class OffsetsLog {
 public:
  // Carries on from the same positions with a new login.
  void Reconnect() { reconnect_ = true; }

  // Call after the members have been read, so that the log starts after what they showed. Takes in
  // what has been read, and sets `followed` in each of the groups' samples.
  void Follow(const PollContext& poll, TopicReader& topics, const KnownTopics& known_topics,
              KnownGroups& known_groups, GroupPoll::Result& groups);

  // Adds the events of the sample's groups, and the source of rebalances.
  void Conclude(const PollContext& poll, Sample& sample);

 private:
  struct Partition {
    enum class State : std::uint8_t {
      kWanted,    // Its end is not known yet.
      kStarted,   // In this poll.
      kFollowed,  // Since before this poll.
    };

    State state = State::kWanted;
    Offset start{};
    Instant started;
    Maybe<Offset> position;  // Unknown until a broker has served the partition.
    Maybe<Offset> last_end;  // As of the last poll.
    std::optional<Instant> behind_since;
  };

  void ChoosePartitions(const PollContext& poll, const KnownTopics& topics,
                        const KnownGroups& groups);
  void TakeNews(const PollContext& poll, KnownGroups& groups);
  bool CheckPace(const PollContext& poll, KnownGroups& groups);
  void TakeEnds(const PollContext& poll, const kafka::LogPositions& ends, KnownGroups& groups);
  bool Open(const PollContext& poll);
  void Stop(KnownGroups& groups);
  void MarkFollowed(const std::vector<bool>& was_covered, GroupPoll::Result& groups);
  [[nodiscard]] std::optional<Instant> FollowedSince(const KnownGroup& group) const;

  std::unique_ptr<kafka::LogFollower> follower_;
  TopicId topic_id_{};
  std::map<PartitionId, Partition> partitions_;
  std::vector<EpochEvent> events_;
  std::vector<EpochEvent> unclaimed_events_;  // Of groups that the next poll may discover.
  Instant rest_until_ = Instant::min();
  bool reconnect_ = false;
  bool covers_all_groups_ = true;
  RebalanceSource announced_ = RebalanceSource::kNone;
};

}  // namespace lagwatch::poll
