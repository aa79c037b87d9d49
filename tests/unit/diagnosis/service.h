// One group on one topic, whose members each read so many records a second, under a real
// calculator.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "simulation.h"

namespace lagwatch {

inline void PrintTo(Cause cause, std::ostream* out) { *out << Name(cause); }

}  // namespace lagwatch

namespace lagwatch::diagnosis {

using namespace std::chrono_literals;

// It starts at midnight UTC. Partition p belongs to member p modulo their number.
class Service {
 public:
  Service(int partitions, int members) : writes(partitions, 10) {
    for (PartitionId id = 0; id < partitions; ++id) {
      kafka.Partition(id);
      kafka.Commit(id) = 0;
    }
    Resize(members);
    kafka.after_each_poll = [this] {
      if (Group().diagnosis) causes.insert(Group().diagnosis->cause);
      most_needed = std::max(most_needed, Group().consumers_needed);
    };
  }

  // New members read 50 records a second.
  void Resize(int count) {
    speeds.resize(count, 50);
    std::vector<Member> members;
    for (int index = 0; index < count; ++index) {
      std::vector<PartitionId> own;
      for (int id = index; std::cmp_less(id, writes.size()); id += count) own.push_back(id);
      Member& member = members.emplace_back(lag::Owning("m" + std::to_string(index), own));
      member.client_id = "billing-" + std::to_string(index);
      member.host = "/10.0.4." + std::to_string(index);
    }
    kafka.SetMembers(std::move(members));
  }

  void Run(Duration duration) {
    kafka.Run(duration, [this] { Step(); });
  }
  void Write(std::int64_t each) { std::ranges::fill(writes, each); }

  [[nodiscard]] const GroupReport& Group() const { return kafka.Reported(); }
  [[nodiscard]] Diagnosis Said() const {
    return Group().diagnosis ? *Group().diagnosis : Diagnosis{.text = "(no diagnosis)"};
  }

  lag::Simulation kafka;
  std::vector<std::int64_t> writes;  // Records a second, by partition.
  std::vector<std::int64_t> speeds;  // The same, by member.
  std::set<PartitionId> stuck;
  std::set<Cause> causes;  // All that have been shown.
  Maybe<std::int32_t> most_needed;

 private:
  void Step() {
    const auto partitions = static_cast<PartitionId>(writes.size());
    const auto members = static_cast<int>(speeds.size());
    for (PartitionId id = 0; id < partitions; ++id) kafka.Partition(id).Write(writes[id]);
    for (int member = 0; member < members; ++member) {
      std::multimap<std::int64_t, PartitionId> by_backlog;
      for (PartitionId id = member; id < partitions; id += members) {
        const lag::Log& log = kafka.Partition(id);
        if (!stuck.contains(id))
          by_backlog.emplace(log.open_from.value_or(log.end) - kafka.Commit(id), id);
      }
      // Each partition gets an equal share, and what one does not need goes to the others.
      std::int64_t budget = speeds[member];
      std::int64_t left = std::ssize(by_backlog);
      for (const auto& [backlog, id] : by_backlog) {
        const std::int64_t read = std::min(backlog, budget / left);
        kafka.Commit(id) += read;
        budget -= read;
        --left;
      }
    }
  }
};

}  // namespace lagwatch::diagnosis
