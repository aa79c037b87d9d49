#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "lag/commit_tracker.h"
#include "lag/jumps.h"
#include "lag/pace.h"
#include "lag/replay_loop.h"
#include "lag/share_partition.h"
#include "lag/topic_log.h"
#include "lag/topic_totals.h"
#include "model/group.h"
#include "model/report.h"

namespace lagwatch::lag {

// A tracker that has a ProbeRequest. The pointers hold until the next sample is folded in.
struct PendingProbe {
  CommitTracker* tracker;
  TopicLog* topic;
  const TopicContext* context;
};

// After a cold start nearly every tracker has one, and a vector would double past that.
using PendingProbes = std::deque<PendingProbe>;

// A partition that a group has a commit on, owns, or both.
struct PartitionRow {
  PartitionId partition = 0;
  Maybe<std::int32_t> owner;
};

// One group's progress through one topic.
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
    std::span<const Commit> commits;
    std::span<const Maybe<OffsetCount>> share_lags;  // As in TopicCommits.
  };

  // Keeps the trackers that remain. `rows` are by partition. `whole` is whether the group should
  // read all the topic's partitions.
  void SetRows(std::span<const PartitionRow> rows, bool whole);

  // Fills in `lag`, and adds the trackers that need to know more to `pending`.
  TopicTotals Update(TopicLog& topic, const Input& input, TopicLag& lag, PendingProbes& pending);

 private:
  // Whether the group still reads the topic.
  enum class Interest : std::uint8_t {
    kUnseen,    // It has had backlog and no reader ever since it was first seen.
    kAttended,  // It has had a reader, or nothing to read.
    kLeft,
  };

  void StartAfresh(std::uint64_t life);
  std::int32_t TrackUnread(TopicLog& topic, std::span<const Commit> commits);
  void SetContext(const TopicLog& topic, const Input& input);
  Backlog Read(CommitTracker& tracker, const Commit* commit, PartitionLog* log, const Input& input,
               TopicTotals& totals, TopicLag& lag);
  Reading ReadShare(CommitTracker& tracker, Offset start, Maybe<OffsetCount> lag,
                    PartitionLog* log);
  void FollowReplay(Reading& reading);
  void CountMissed(const TopicLog& topic, const Input& input, const TopicTotals& totals,
                   TopicLag& lag);
  void FollowPace(const TopicTotals& totals, TopicLag& lag);
  void FollowInterest(const Input& input, const TopicTotals& totals, const TopicLag& lag);

  std::uint64_t life_ = 0;
  std::vector<CommitTracker> trackers_;  // By partition.
  std::vector<SharePartition> shares_;   // Of a share group; the index is the partition.
  bool reads_whole_ = true;
  bool looked_ = false;                 // Some poll has read its commits.
  bool owned_ = false;                  // Some member has one of its partitions.
  bool unread_arrived_ = false;         // On a partition that has a tracker.
  PartitionId partitions_checked_ = 0;  // The topic's size when unread ones were last looked for.
  std::int32_t untracked_unread_ = 0;
  Interest interest_ = Interest::kUnseen;
  Instant unattended_since_ = Instant::max();

  TopicContext context_;
  CommitInterval commit_interval_;
  Duration last_pause_{};
  Trend trend_;
  Rates rates_;
  JumpDetector jumps_;
  MissedOffsets missed_;
  std::map<PartitionId, ReplayLoop> replays_;  // Of the commits that have lately gone back.
  std::optional<WallTime> last_progress_;
};

}  // namespace lagwatch::lag
