#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator.h"
#include "cursor.h"
#include "habits.h"
#include "stream.h"
#include "worker.h"
#include "world.h"

namespace lagwatch::days {

// What is wrong with a group's clients.
struct Faults {
  bool frozen = false;  // They neither read nor commit.
  bool absent = false;  // They are not in the group either.
  bool rebalancing = false;
  bool second_topic_absent = false;
  std::optional<double> slowed_to;  // As a share of the rate at which records come.
  bool resets_to_end = false;       // When overtaken by retention; otherwise to the start.
  bool flooded = false;
  bool replays = false;
  bool keeps_rebalancing = false;
  // With a Capacity: the records a second that each member, or only `slow_member`, is down to.
  std::optional<double> member_speed;
  std::optional<int> slow_member;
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
  void Resize(int members) { wanted_members_ = members; }

  // The longest that a record waits for the next commit, or a job for its next run.
  [[nodiscard]] Time UsualPause() const;
  [[nodiscard]] bool TurnIsDue() const { return !awake_ && world_.now >= next_change_; }
  [[nodiscard]] int OwnerOf(const Cursor& cursor) const;
  [[nodiscard]] int MemberCount() const { return static_cast<int>(members_.size()); }
  [[nodiscard]] std::string ClientId(int member) const;
  // The usual records a second of each member's partitions, were there so many members.
  [[nodiscard]] std::vector<double> Loads(int members) const;
  // With a Capacity: the records a second that a healthy member can read, give or take a tenth.
  [[nodiscard]] double MemberSpeed() const { return member_speed_; }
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
  void ReadByMember();
  void Commit();
  [[nodiscard]] bool IsTurnToCommit(const Cursor& cursor) const;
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
  std::map<int, Worker> workers_;  // By serial number; only with a Capacity.
  double member_speed_ = 0;
  bool second_topic_absent_ = false;
  std::optional<Time> rebalance_ends_;
};

}  // namespace lagwatch::days
