#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "kafka/log_follower.h"
#include "kafka/login/credentials.h"
#include "model/sample.h"
#include "poll/group_directory.h"
#include "poll/retire.h"
#include "poll/round.h"
#include "poll/topic_directory.h"

namespace lagwatch::poll {

// Follows __consumer_offsets, from its end, for two things: each group's generations, and proof
// that a group has committed nothing and need not be asked again.
class OffsetsLog {
 public:
  explicit OffsetsLog(Retirement& retirement) : retirement_(retirement) {}

  // Carries on from the same positions with a new login.
  void Reconnect() { reconnect_ = true; }

  // Before the commits are read: queue requests for where the log ends, then read up to there.
  void ReadBounds(const Round& round, const TopicDirectory& topics, const KnownGroups& groups);
  void CatchUp(const Round& round, KnownGroups& groups);
  [[nodiscard]] bool ProvesUnchanged(const Round& round, const KnownGroup& group) const;
  [[nodiscard]] bool Follows(const KnownGroup& group) const;
  [[nodiscard]] bool EndIsKnown(const KnownGroup& group) const;
  // Whatever was written before this is reflected in commits that are read now.
  [[nodiscard]] Maybe<Offset> Settled(const KnownGroup& group) const;

  // After the members are read: queue requests for where to start, then start and fill in `sample`.
  void ReadEnds(const Round& round, const TopicDirectory& topics, const KnownGroups& groups);
  void Follow(const Round& round, const kafka::Credentials& credentials, KnownGroups& groups);
  void Conclude(const Round& round, const KnownGroups& groups, Sample& sample);

 private:
  struct Partition {
    Maybe<Offset> start;
    std::int64_t started_in_poll = 0;
    Maybe<Offset> position;         // Unknown until a broker has served the partition.
    std::int64_t polls_behind = 0;  // In a row, it had not reached the end of the poll before.
    Maybe<Offset> end;              // The newest known.
    // Read before this poll's commits.
    Maybe<Offset> end_before_commits;
    Maybe<Offset> stable;
    Maybe<Offset> last_polls_stable;
  };

  void Read(const Round& round, const TopicSample& topic, kafka::ListOffsets::Target target,
            Maybe<Offset> Partition::* field);
  void TakeNews(const Round& round, KnownGroups& groups);
  bool Open(const Round& round, const kafka::Credentials& credentials);
  void Stop();

  Retirement& retirement_;
  std::unique_ptr<kafka::LogFollower> follower_;
  TopicId topic_id_{};
  std::map<PartitionId, Partition> partitions_;
  std::vector<EpochEvent> events_;
  std::vector<EpochEvent> unclaimed_events_;  // Of groups that the next poll may discover.
  std::int64_t rest_until_ = 0;
  bool reconnect_ = false;
  RebalanceSource announced_ = RebalanceSource::kNone;
};

}  // namespace lagwatch::poll
