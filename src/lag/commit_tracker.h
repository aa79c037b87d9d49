#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>

#include "lag/group_settings.h"
#include "lag/timeline.h"
#include "lag/topic_log.h"
#include "model/on_demand.h"
#include "model/question.h"
#include "model/report.h"

namespace lagwatch::lag {

// What all of a group's commits on one topic have in common in one poll.
struct TopicContext {
  const Precision* precision = nullptr;
  const GroupSettings* settings = nullptr;
  Instant commits_read;  // Ages and waits are measured to this, however late the poll ended.
  Instant oldest_shown;  // Results from before this are withdrawn.
  // When the group was seen to start. The minimum if it was there before lagwatch.
  Instant group_started = Instant::min();
  Duration commit_interval{};  // How long the group usually lets backlog wait between commits.
  Duration usual_pause{};      // Zero unless it pauses by habit.
  Duration grace{};            // How long it may wait before that is a stall.
  bool interval_known = false;
  bool first_poll = false;  // No earlier poll has read these commits.
  bool commits_fresh = false;
  bool commits_shown = false;  // They are fresh, or not yet withdrawn.
  bool group_commits = false;  // It has some commit, so a partition without one is not being read.
  bool seen_alive = false;     // The group has members, or a commit of its was seen to move.
  bool most_keep_up = false;   // Half of the partitions have had several prompt commits.
  bool retention_by_size = false;
  std::optional<bool> compacts;
  // Set for a share group's partition where one record stays unacknowledged while later ones are
  // completed: when the last of those was seen. The wait is counted from then, since Kafka's start
  // offset lags by one acknowledgement.
  Maybe<Instant> last_completion;

  // A commit must rest for this long to count as a standstill, so one that moves at every other
  // poll does not.
  [[nodiscard]] Duration ShortestStandstill() const { return 2 * precision->interval; }
};

// A record's age is known only as a range. That is wide if its upper bound is this many times its
// lower bound.
inline constexpr double kWideRange = 1.5;

// What lies ahead of a commit.
enum class Backlog : std::uint8_t {
  kUnmeasured,
  kNone,        // Nothing that the consumer could be given.
  kAheadOfLog,  // The commit is past the end.
  kShort,       // So little that it may be only markers, and no older than a commit usually takes.
  kTrailing,    // The same, but older. It is set aside until it grows or is read into.
  kWaiting,     // Readable records, within the grace period.
  kStalled,     // Readable records, past it.
  kHeld,        // Nothing readable before a transaction that is still open.
  kBlocked,     // The same, for too long.
  // There is no commit. Records have come lately, but from before the group is known to have run,
  // so it may have been set to start after them.
  kEarlierRecords,
};

// How a commit differs from the last poll's.
struct CommitMove {
  enum class Kind : std::uint8_t { kNone, kForward, kBack };

  Kind kind = Kind::kNone;
  Offset from{};
  OffsetCount advanced = 0;
  OffsetCount backlog_before = 0;
  OffsetCount known_lost = 0;  // Offsets that it passed, and that had been seen to be deleted.
  // Offsets that it passed and that have been deleted since the last poll: read in time, or not.
  OffsetCount overtaken = 0;
  bool was_overdue = false;  // It had stood for longer than a healthy one does.
  Duration ended_wait{};     // Zero unless the wait was watched from its start to its end.
  // Like `ended_wait`, but also a wait from before lagwatch's time, taken from the backlog's age.
  Duration ended_pause{};
};

// One commit's part in a poll's results.
struct Reading {
  PartitionLag result;
  Backlog backlog = Backlog::kUnmeasured;
  // The true age of the oldest unread record lies between these; `most` may be infinite.
  double least_seconds = 0;
  double most_seconds = 0;
  bool searching = false;  // Look-ups have yet to narrow a wide range.
  OffsetCount lost = 0;
  OffsetCount newly_lost = 0;
  bool found_lost = false;           // The log had passed the commit when it was first measured.
  OffsetCount produced = 0;          // Since the last poll.
  OffsetCount completed_beyond = 0;  // As in SharePartition::Step.
  bool left_behind = false;          // A share group completes later records, and not this one.
  bool lag_untold = false;           // The broker did not tell a share group's lag.
  Maybe<Duration> open_for;          // Of a transaction that is old enough to block, or seems so.
  CommitMove move;
  Duration watched{};  // How long readable backlog has been seen to wait.
  Duration waited{};   // How long it surely has.
  Duration grace{};
  bool inherited = false;  // It has had backlog ever since it was first seen, and has not moved.
  bool undecided = false;  // And it has not been watched for long enough to judge.
  bool looping = false;    // It is stalled although it moves. Set by the caller.
  bool keeps_up = false;   // It has had several prompt commits.
  bool losing = false;     // It is behind, and its last moves each left more lag.
};

// A fact that would make a commit's next result more exact.
struct ProbeRequest {
  Question::Kind kind = Question::Kind::kFirstAtTime;
  Offset offset{};
  Instant time;
  double urgency = 0;  // The uncertainty that it could remove, in tolerances.
};

// The small states of a CommitTracker. They fill four bytes, so that they are packed as one field.
class CommitStates {
 protected:
  // What `offset_` is.
  enum class OffsetKind : std::uint8_t {
    kNothing,
    kCommit,
    kFirstSeenEnd,  // There is no commit, and nothing has come since the log ended here.
    kFirstUnread,   // There is no commit, though records have come from here on.
  };

  // Whether lagwatch saw the present wait begin.
  enum class Origin : std::uint8_t { kInherited, kWatched };

  // Unless it is fresh, `backlog_` is that of an earlier poll.
  enum class Freshness : std::uint8_t { kFresh, kStale, kWithdrawn };

  bool unread_ : 1 = false;
  bool ever_owned_ : 1 = false;
  // A share group completes markers and gaps like records, so all of its lag is work to do.
  bool passes_markers_ : 1 = false;
  bool start_seen_ : 1 = false;  // It has been compared with the start of the log.
  bool unmoved_ : 1 = false;     // The last two polls found the same commit.
  // Since its last move, the commit has been seen to rest with backlog, or below the log's start.
  bool standing_ : 1 = false;
  OffsetKind offset_kind_ : 2 = OffsetKind::kNothing;
  Backlog backlog_ : 4 = Backlog::kUnmeasured;
  Origin origin_ : 2 = Origin::kInherited;
  Freshness freshness_ : 2 = Freshness::kFresh;
  std::uint8_t prompt_moves_ = 0;
  std::uint8_t losing_moves_ = 0;  // In a row.
};

// Measures one group's lag on one partition, in offsets and in seconds. When a poll lacks the
// commit or the log's end, it repeats the last result with the flag `unknown`, and later withdraws
// it. For the calculator's thread.
//
// A commit may rest on a transaction marker, on aborted records or on a gap left by compaction,
// none of which a consumer is ever given. So its "position" is the first offset that may hold a
// readable record, and it is that record's wait which is measured.
//
// commit_tracker.cc measures; commit_questions.cc chooses what to ask the brokers.
class CommitTracker : private CommitStates {
 public:
  // A backlog this short may be nothing but markers.
  static constexpr OffsetCount kMarkerRun = 3;

  CommitTracker() = default;
  explicit CommitTracker(PartitionId id) : partition(id) {}

  // `log` is null if the partition is not known to exist.
  Reading Update(Maybe<Offset> committed, PartitionLog* log, const TopicContext& context);

  // For a share group, before each Update. The position was really `offset`, which is no move.
  void CorrectSharePosition(Offset offset);

  // What to ask the brokers next; none if nothing would help. Call after an Update with a fresh
  // log. `may_fetch` allows a request to fetch records, which finds the first readable one. It
  // changes nothing but arrivals that are already kept.
  std::optional<ProbeRequest> NextRequest(const PartitionLog& log, const TopicContext& context,
                                          bool may_fetch);
  void LearnNextReadable(const Question& question, const TopicContext& context);

  [[nodiscard]] bool HasCommit() const { return offset_kind_ == OffsetKind::kCommit; }

  // For a partition that has an owner, a commit or both.
  void SetOwner(Maybe<std::int32_t> owner);
  // For one that has neither.
  void SetUnread();
  [[nodiscard]] Maybe<std::int32_t> Owner() const { return owner_; }
  [[nodiscard]] bool IsUnread() const { return unread_; }

  // For PackedRows. PackedTrackers keeps `standing_facts_` apart.
  template <typename Self>
  static auto Fields(Self& self) {
    using States = std::conditional_t<std::is_const_v<Self>, const CommitStates, CommitStates>;
    return std::tie(static_cast<States&>(self), self.partition, self.owner_, self.seconds_,
                    self.stride_, self.lag_after_move_, self.offset_, self.lag_, self.measured_,
                    self.waiting_since_);
  }

  PartitionId partition = 0;

 private:
  friend class PackedTrackers;

  static constexpr Instant kNotWaiting = Instant::max();

  // What has been learnt of the offsets just ahead of a commit that stands still.
  struct Ahead {
    Maybe<Offset> readable_from;  // Nothing between the commit and this is readable.
    Maybe<Offset> harmless_to;    // The same, and not because it has been deleted.
    Maybe<Offset> record;         // A readable record was seen here.
    Maybe<Offset> trailing_end;   // Where the log ended when the backlog was first set aside.
    Instant next_fetch = Instant::min();
    std::uint8_t rest_polls = 1;  // After the next fetch. It doubles while they bring no news.
    OffsetCount lost = 0;         // As last measured.
  };

  // When the oldest unread record arrived. It is at `position`, unless transaction markers come
  // first; then it is at `past_markers` at the furthest.
  struct Arrivals {
    Maybe<Offset> position;
    Maybe<Offset> past_markers;
    Arrival position_arrival;
    Arrival past_markers_arrival;
  };

  // Each part is allocated only for a commit that stands still and needs it, and is freed when the
  // commit moves.
  struct StandingFacts {
    // The timeline thins with age, so the best that was ever known is kept here.
    OnDemand<Arrivals> best;
    OnDemand<Ahead> ahead;
  };

  void NoteCommit(Offset committed, const PartitionLog* log, const TopicContext& context,
                  Reading& reading);
  void DescribeAdvance(Offset committed, const PartitionLog* log, const TopicContext& context,
                       Reading& reading) const;
  void NoteNoCommit(const PartitionLog* log, const TopicContext& context);
  void SetOffset(OffsetKind kind, Offset offset);
  void KeepStale(Instant oldest_shown, Reading& reading);
  void Measure(PartitionLog& log, const TopicContext& context, Reading& reading);
  void MeasureLoss(const PartitionLog& log, const TopicContext& context, Reading& reading);
  void NotePace(const PartitionLog& log, Reading& reading);
  Backlog JudgeEarlierRecords(const PartitionLog& log, const TopicContext& context);
  Backlog JudgeBacklog(PartitionLog& log, const TopicContext& context, Reading& reading);
  Backlog JudgeHeld(const PartitionLog& log, const TopicContext& context, Reading& reading);
  Backlog JudgeWait(const TopicContext& context, Reading& reading) const;
  void MeasureAge(const PartitionLog& log, const TopicContext& context, Reading& reading);
  void ExcuseOutage(const TopicContext& context);
  void EndWait();
  [[nodiscard]] Flags MakeFlags(const Reading& reading) const;

  [[nodiscard]] const Ahead& GetAhead() const { return *standing_facts_.ahead; }
  Ahead& ChangeAhead();
  void ForgetStandingFacts();
  void KeepArrivalsIfAtRisk(const PartitionLog& log, const TopicContext& context);
  Arrivals FindArrivals(const PartitionLog& log, const TopicContext& context);
  [[nodiscard]] Offset ReadTo(const TopicContext& context) const;
  [[nodiscard]] Offset Position(const PartitionLog& log, const TopicContext& context) const;
  [[nodiscard]] OffsetCount Passed(const PartitionLog& log, const TopicContext& context) const;
  [[nodiscard]] bool LostMayBeMarkers(const PartitionLog& log, const TopicContext& context) const;
  [[nodiscard]] bool Confirmed(Offset position) const;
  [[nodiscard]] bool MayBeMarkers(const PartitionLog& log, Offset position) const;
  [[nodiscard]] bool OutlastsInterval(const TopicContext& context) const;
  [[nodiscard]] bool HeldByTransaction(const PartitionLog& log, Offset position, Instant now) const;
  [[nodiscard]] Instant LatestReadable(const Arrivals& arrivals, const TopicContext& context) const;
  [[nodiscard]] bool IsStale() const { return freshness_ != Freshness::kFresh; }
  [[nodiscard]] bool IsInherited() const { return origin_ == Origin::kInherited; }
  [[nodiscard]] Duration Waited(Instant now) const {
    return now > waiting_since_ ? now - waiting_since_ : Duration(0);
  }

  std::optional<ProbeRequest> RequestLookUp(const PartitionLog& log, const TopicContext& context,
                                            bool overdue);
  bool NeedsFetch(const PartitionLog& log, const TopicContext& context);

  // Whatever is added here must be added to Fields.
  Maybe<std::int32_t> owner_;
  Maybe<float> seconds_;
  float stride_ = 0;  // How far the last commit moved, unless that brought it near the end.
  float lag_after_move_ = 0;
  Offset offset_{};
  Maybe<OffsetCount> lag_;
  Instant measured_;
  Instant waiting_since_ = kNotWaiting;
  StandingFacts standing_facts_;  // Empty unless `standing_`.
};

static_assert(sizeof(CommitTracker) == 72, "a new field must be added to Fields too");

}  // namespace lagwatch::lag
