#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "lag/timeline.h"
#include "lag/topic_log.h"
#include "model/question.h"
#include "model/report.h"

namespace lagwatch::lag {

// What all of a group's readers on one topic have in common in one poll.
struct Circumstances {
  const Precision* precision = nullptr;
  Instant commits_read;  // Ages and waits are measured to this, however late the poll ended.
  Instant oldest_shown;  // Results from before this are withdrawn.
  Duration rhythm{};     // How long the group usually lets backlog wait between commits.
  Duration grace{};      // How long it may wait before that is a stall.
  bool commits_fresh = false;
  bool commits_shown = false;  // They are fresh, or not yet withdrawn.
  bool seen_alive = false;     // The group has members, or a commit of its was seen to move.
  std::optional<bool> compacts;
};

// A range of ages is wide when its old end is this many times its young end.
inline constexpr double kWideRange = 1.5;

// One reader's part in a poll's results.
struct Reading {
  PartitionLag result;
  // The true age of the oldest unread record lies between these; `most` may be infinite.
  double least_seconds = 0;
  double most_seconds = 0;
  bool searching = false;  // Look-ups have yet to narrow a wide range.
  OffsetCount lost = 0;
  OffsetCount consumed = 0;  // Since the last poll.
  OffsetCount produced = 0;
  bool moved = false;
  bool rewound = false;
  Duration ended_wait{};  // How long backlog had waited for the commit that moved.
  Duration waited{};      // How long readable backlog has been waiting now.
  bool unproven = false;  // It has had backlog ever since it was first seen, and has not moved.
};

// A fact that would make a reader's next result more exact.
struct Wish {
  Question::Kind kind = Question::Kind::kFirstAtTime;
  Offset offset{};
  Instant time;
  double urgency = 0;  // The uncertainty that it could remove, in tolerances.
};

// One group's progress through one partition.
//
// A commit may rest on a transaction marker, on aborted records or on a gap left by compaction,
// none of which a consumer is ever given. So its "position" is the first offset that may hold a
// readable record, and it is that record's wait which is measured.
class Reader {
 public:
  // A backlog this short may be nothing but markers.
  static constexpr OffsetCount kMarkerRun = 3;

  explicit Reader(PartitionId id) : partition(id) {}

  // `log` is null if the partition is not known to exist.
  Reading Update(Maybe<Offset> committed, PartitionLog* log, const Circumstances& circumstances);

  // Call after an Update with a fresh log.
  std::optional<Wish> NextWish(const PartitionLog& log, const Circumstances& circumstances,
                               bool may_peek);
  void LearnNextReadable(const Question& question, const Circumstances& circumstances);

  PartitionId partition;
  Maybe<std::int32_t> owner;

 private:
  static constexpr Instant kNotWaiting = Instant::max();

  // Kept only while the commit stands still, as few do: there is a Reader for every commit.
  struct Standstill {
    Maybe<Offset> readable_from;  // Nothing between the commit and this is readable.
    Maybe<Offset> harmless_to;    // The same, and not because it has been deleted.
    Maybe<Offset> record;         // A readable record was seen here.
    Maybe<Offset> trailing_end;   // Where the log ended when the backlog was first set aside.
    Instant next_peek = Instant::min();
    std::uint8_t rest_polls = 1;  // After the next peek. It doubles while they bring no news.
    // The timeline thins with age, so the best that was ever known is kept here.
    Maybe<Offset> position;
    Maybe<Offset> horizon;
    Arrival at_position;
    Arrival at_horizon;
  };

  // The arrivals at the position, and at the furthest that markers could put the first record.
  struct Dating {
    Offset position{};
    Offset horizon{};
    Arrival at_position;
    Arrival at_horizon;
  };

  void NoteCommit(Maybe<Offset> committed, Instant now, Reading& reading);
  void KeepStale(const PartitionLog* log, Instant oldest_shown, Reading& reading);
  void Measure(PartitionLog& log, const Circumstances& circumstances, Reading& reading);
  void MeasureBacklog(PartitionLog& log, const Circumstances& circumstances, Reading& reading);
  void MeasureAge(const PartitionLog& log, const Circumstances& circumstances, Reading& reading);
  Dating Date(const PartitionLog& log, const Precision& precision);
  [[nodiscard]] Offset Position(const PartitionLog& log) const;
  [[nodiscard]] OffsetCount Passed(const PartitionLog& log) const;
  [[nodiscard]] bool LostMayBeMarkers(const PartitionLog& log) const;
  [[nodiscard]] OffsetCount Lost(const PartitionLog& log) const;
  [[nodiscard]] bool Confirmed(const PartitionLog& log) const;
  [[nodiscard]] bool MayBeMarkers(const PartitionLog& log) const;
  [[nodiscard]] bool OutlastsRhythm(const Circumstances& circumstances) const;
  [[nodiscard]] bool HeldByTransaction(const PartitionLog& log, Instant now) const;
  [[nodiscard]] Instant LatestReadable(const Dating& dating, const PartitionLog& log,
                                       const Circumstances& circumstances) const;
  [[nodiscard]] Duration Waited(Instant now) const {
    return now > waiting_since_ ? now - waiting_since_ : Duration(0);
  }
  std::optional<Wish> WishForProbe(const PartitionLog& log, const Precision& precision,
                                   bool overdue);
  bool WishesToPeek(const PartitionLog& log, const Circumstances& circumstances);

  Maybe<Offset> committed_;
  Maybe<OffsetCount> lag_;
  Instant measured_;
  Instant waiting_since_ = kNotWaiting;
  std::unique_ptr<Standstill> standstill_;
  Maybe<float> seconds_;
  float stride_ = 0;  // How far the last commit moved, unless that brought it near the end.
  Flags flags_;
  bool unproven_ = true;
  bool doubtful_ = false;  // The backlog that has been waiting may be nothing but markers.
  bool standing_ = false;  // The last two polls found the same commit.
};

}  // namespace lagwatch::lag
