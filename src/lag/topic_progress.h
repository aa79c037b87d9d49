#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "lag/commit_interval.h"
#include "lag/commit_tracker.h"
#include "lag/jumps.h"
#include "lag/packed_trackers.h"
#include "lag/rates.h"
#include "lag/replay_loop.h"
#include "lag/share_partition.h"
#include "lag/topic_log.h"
#include "lag/topic_totals.h"
#include "lag/trend.h"
#include "model/group.h"
#include "model/report.h"

namespace lagwatch::lag {

class TopicProgress;

// Those of one group's trackers on one topic that have a ProbeRequest. The pointers hold until the
// next sample is folded in.
struct PendingProbes {
  struct Tracker {
    std::uint32_t index = 0;  // Among those of `progress`.
    PartitionId partition = 0;
  };

  TopicLog* topic;
  TopicProgress* progress;
  TopicContext context;
  std::vector<Tracker> trackers;
};

// After a cold start nearly every group has some, and a vector would double past that.
using PendingProbeList = std::deque<PendingProbes>;

// A partition that a group has a commit on, owns, or both.
struct PartitionRow {
  PartitionId partition = 0;
  Maybe<std::int32_t> owner;
};

// Measures one group's lag, rates and losses on one topic, with a CommitTracker for each partition.
// For the calculator's thread.
class TopicProgress {
 public:
  // Only this many unread partitions get a row, or a group on one partition of a huge topic would
  // cost as much as one on all of it. They are all counted, and a record on any of them is noticed.
  static constexpr std::int32_t kListedUnread = 32;

  struct Input {
    TopicContext context;       // Without what depends on the topic.
    Duration group_interval{};  // A quiet topic is slow to show its own.
    Duration inactive_after{};
    Duration worked{};               // As in JumpDetector.
    bool moved_by_others = false;    // Likewise.
    bool ownership_known = false;    // The group has members, and their assignments are settled.
    bool owners_would_show = false;  // So a topic that seems to have no reader has none.
    bool is_share_group = false;
    std::span<const Commit> commits;  // By partition.
  };

  explicit TopicProgress(InternedString topic) : topic_(std::move(topic)) {}

  [[nodiscard]] const InternedString& Topic() const { return topic_; }

  // Keeps the trackers that remain. `rows` are by partition. `whole` is whether the group should
  // read all the topic's partitions.
  void SetRows(std::span<const PartitionRow> rows, bool whole);

  // Fills in `lag`, and adds the trackers that need to know more to `pending`.
  TopicTotals Update(TopicLog& topic, Input input, TopicLag& lag, PendingProbeList& pending);

  // Between two Updates, these call the tracker at `index`.
  std::optional<ProbeRequest> NextRequest(std::size_t index, const PartitionLog& log,
                                          const TopicContext& context, bool may_fetch);
  void LearnNextReadable(std::size_t index, const Question& question, const TopicContext& context);

 private:
  // Whether the group still reads the topic.
  enum class TopicUse : std::uint8_t {
    kNeverSeenRead,  // It has had backlog and no reader ever since it was first seen.
    kInUse,          // It has had a reader, or nothing to read.
    kLeft,
  };

  // Of a group that has been seen to commit here.
  struct Moves {
    CommitInterval interval;
    Duration last_pause{};
    Maybe<WallTime> last;
  };

  // Allocated only for share groups, and for groups that have rewound or missed records.
  struct RareState {
    std::vector<SharePartition> shares;         // Of a share group; the index is the partition.
    std::map<PartitionId, ReplayLoop> replays;  // Of the commits that have lately gone back.
    MissedOffsets missed;
  };

  void Pack();
  void Unpack();
  void StartAfresh(std::uint64_t life);
  std::int32_t TrackUnread(TopicLog& topic, std::span<const Commit> commits);
  [[nodiscard]] TopicContext MakeContext(const TopicLog& topic, const Input& input) const;
  Reading Read(CommitTracker& tracker, const Commit* commit, PartitionLog* log, const Input& input);
  Reading ReadShare(CommitTracker& tracker, const Commit& commit, PartitionLog* log,
                    TopicContext context);
  void FollowReplay(const TopicContext& context, Reading& reading);
  void CountMissed(const TopicLog& topic, const Input& input, const TopicTotals& totals,
                   TopicLag& lag);
  void FollowPace(const TopicContext& context, const TopicTotals& totals, TopicLag& lag);
  void FollowTopicUse(const Input& input, const TopicTotals& totals, const TopicLag& lag);

  InternedString topic_;
  std::uint64_t life_ = 0;
  std::vector<CommitTracker> trackers_;  // By partition. Empty while they are in `packed_`.
  OnDemand<PackedTrackers> packed_;
  bool reads_whole_ = true;
  bool polled_ = false;          // Some poll has read its commits.
  bool owned_ = false;           // Some member has one of its partitions.
  bool unread_arrived_ = false;  // On a partition that has a tracker.
  bool most_keep_up_ = false;    // As in TopicContext, by the last poll.
  TopicUse use_ = TopicUse::kNeverSeenRead;
  PartitionId partitions_checked_ = 0;  // The topic's size when unread ones were last looked for.
  std::int32_t untracked_unread_ = 0;
  Instant unread_since_ = Instant::max();

  Trend trend_;
  Rates rates_;
  JumpDetector jumps_;
  OnDemand<Moves> moves_;
  OnDemand<RareState> rare_;
};

}  // namespace lagwatch::lag
