#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coordinator.h"
#include "habits.h"
#include "stream.h"
#include "world.h"

namespace lagwatch::days {

// A group's place in one partition.
struct Cursor {
  Stream* stream;
  PartitionId id;
  double position = 0;
  std::optional<std::int64_t> commit;
  std::int64_t furthest = 0;  // Of its commits.
  // Since when a readable record has waited, with no commit getting further.
  std::optional<Time> waiting_since;
  bool noticed = true;  // The clients know that the partition exists.
  bool stuck = false;

  [[nodiscard]] lag::Log& Log() const { return *stream->partitions[id].log; }
};

// What is wrong with a group's clients.
struct Faults {
  bool frozen = false;  // They neither read nor commit.
  bool absent = false;  // They are not in the group either.
  bool rebalancing = false;
  bool second_topic_absent = false;
  std::optional<double> slowed_to;  // As a share of the rate at which records come.
  bool resets_to_end = false;       // When overtaken by retention; otherwise to the start.
};

// The clients of one group.
class Consumer {
 public:
  Consumer(World& world, std::string group, std::vector<Stream*> topics, const Habits& usual);

  void Act();
  void NoteWaiting();

  // Adds a partition to the first topic, which the clients do not know of yet.
  void GrowTopic();
  void NoticePartitions();
  void Store(Cursor& cursor, std::int64_t offset);
  void SeekToEnd();
  void Delete();
  void Mend();

  // The longest that a record waits for the next commit, or a job for its next run.
  [[nodiscard]] Time UsualPause() const;
  [[nodiscard]] bool TurnIsDue() const { return !awake_ && world_.now >= next_change_; }
  [[nodiscard]] int OwnerOf(const Cursor& cursor) const;
  [[nodiscard]] bool Exists() const { return coordinator_.Exists(); }

  const std::string name;
  const std::vector<Stream*> streams;
  const Habits habits;
  std::vector<Cursor> cursors;
  Faults faults;
  bool in_incident = false;  // Its routine waits meanwhile.

  int runs = 0;  // The pauses that lagwatch has seen end.
  std::optional<Time> first_pause_ended;
  Time caught_up = -kNever;  // When it last committed with nothing left to read.

 private:
  void BeBorn();
  void FollowSchedule();
  void FollowRoutine();
  void KeepMembership();
  void Rebalance();
  void Read();
  void Commit();
  void NoteProgress();
  [[nodiscard]] std::vector<Member> Members() const;
  [[nodiscard]] bool Reads(const Cursor& cursor) const;

  World& world_;
  Coordinator coordinator_;
  bool awake_ = true;
  bool drained_ = false;       // Its last read left nothing.
  Time next_change_ = kNever;  // Of `awake_`.
  Time turn_{};                // When the next turn would be, without jitter.
  Time next_commit_{};
  Time next_routine_{};
  int routine_steps_left_ = 0;
  Time last_progress_ = -kNever;
  bool last_progress_watched_ = false;

  int wanted_members_;
  std::vector<int> members_;  // Their serial numbers.
  int serial_ = 0;
  bool second_topic_absent_ = false;
  std::optional<Time> rebalance_ends_;
};

}  // namespace lagwatch::days
