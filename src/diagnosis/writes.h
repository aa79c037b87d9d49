// How fast each partition is written, now and as a rule. It is kept once for all groups.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/report.h"

namespace lagwatch::diagnosis {

// A topic's usual writes as they were at one time. A group holds on to the last that it kept up
// with, and so knows what things were like before its trouble, however long that lasts.
struct UsualWrites {
  struct Partition {
    Offset end{};
    float rate = 0;
  };

  std::string topic;
  Instant taken;
  std::vector<Partition> partitions;
};

// The write rates of some partitions, summed up.
struct Load {
  std::int32_t partitions = 0;
  double total = 0;
  double squares = 0;
  double largest = 0;

  void Add(const Load& other);
};

// Measures the write rate of each of one topic's partitions. For the calculator's thread.
class TopicWrites {
 public:
  void Note(const TopicReport& topic, Instant now, Duration window);

  // False until two polls have read every end. Recent, Since and GetLoad need it.
  [[nodiscard]] bool Known() const { return weight_ > 0; }
  [[nodiscard]] bool Has(PartitionId id) const {
    return id >= 0 && std::cmp_less(id, partitions_.size());
  }
  [[nodiscard]] Offset End(PartitionId id) const { return partitions_[id].end; }
  // Offsets a second, over about the last window.
  [[nodiscard]] double Recent(PartitionId id) const { return partitions_[id].recent / weight_; }
  // Whether `earlier` is of this same topic, with the same partitions.
  [[nodiscard]] bool Continues(const UsualWrites& earlier) const;
  // Offsets a second since `earlier`, which this must continue.
  [[nodiscard]] double Since(const UsualWrites& earlier, PartitionId id) const;
  [[nodiscard]] const Load& GetLoad() const { return load_; }
  // The medians of the last few windows. Null until there are enough.
  [[nodiscard]] const std::shared_ptr<const UsualWrites>& Usual() const { return usual_; }

 private:
  static constexpr std::size_t kWindows = 9;
  static constexpr std::size_t kFewestWindows = 2;

  struct Partition {
    Offset end{};
    float recent = 0;
    float in_window = 0;
    std::array<float, kWindows> rates{};  // A ring.
  };

  void StartAfresh(const TopicReport& topic, Instant now);
  void CloseWindow(const std::string& topic);

  std::vector<Partition> partitions_;
  Instant began_;
  Instant noted_;
  double weight_ = 0;  // Of all that `recent` holds. It nears 1.
  Duration in_window_{};
  std::size_t windows_ = 0;
  Load load_;
  std::shared_ptr<const UsualWrites> usual_;
};

// A TopicWrites for each topic of the last report. For the calculator's thread.
class ClusterWrites {
 public:
  void Note(const Report& report, Duration window);
  // Null unless the topic's writes are known.
  [[nodiscard]] const TopicWrites* Find(const InternedString& topic) const;

 private:
  std::unordered_map<InternedString, TopicWrites, InternedString::Hash> topics_;
};

}  // namespace lagwatch::diagnosis
