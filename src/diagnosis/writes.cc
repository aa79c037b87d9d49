#include "diagnosis/writes.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <ranges>
#include <span>

namespace lagwatch::diagnosis {

void Load::Add(const Load& other) {
  partitions += other.partitions;
  total += other.total;
  squares += other.squares;
  largest = std::max(largest, other.largest);
}

void TopicWrites::Note(const TopicReport& topic, Instant now, Duration window) {
  const auto has_end = [](const PartitionReport& row) { return static_cast<bool>(row.end); };
  if (topic.unknown_partitions > 0 || !std::ranges::all_of(topic.partitions, has_end)) return;
  const auto goes_on = [](const PartitionReport& row, const Partition& known) {
    return *row.end >= known.end;
  };
  if (!std::ranges::equal(topic.partitions, partitions_, goes_on)) {
    StartAfresh(topic, now);
    return;
  }
  const Duration elapsed = now - noted_;
  if (elapsed <= Duration(0)) return;
  noted_ = now;

  // Producers may have been cut off for as long as lagwatch was, which says nothing of their rate.
  const bool counts = elapsed <= window;
  const double share = counts ? -std::expm1(-2 * Seconds(elapsed) / Seconds(window)) : 0;
  weight_ += share * (1 - weight_);
  load_ = {};
  for (auto&& [row, partition] : std::views::zip(topic.partitions, partitions_)) {
    const auto written = static_cast<double>(*row.end - partition.end);
    partition.end = *row.end;
    partition.recent += static_cast<float>(share * (written / Seconds(elapsed) - partition.recent));
    if (counts) partition.in_window += static_cast<float>(written);
    const double rate = Known() ? partition.recent / weight_ : 0;
    load_.Add({.partitions = 1, .total = rate, .squares = rate * rate, .largest = rate});
  }
  if (counts) in_window_ += elapsed;
  if (in_window_ >= window) CloseWindow(topic.name);
}

void TopicWrites::StartAfresh(const TopicReport& topic, Instant now) {
  *this = {};
  began_ = now;
  noted_ = now;
  partitions_.reserve(topic.partitions.size());
  for (const PartitionReport& row : topic.partitions) partitions_.push_back({.end = *row.end});
}

void TopicWrites::CloseWindow(const std::string& topic) {
  for (Partition& partition : partitions_) {
    partition.rates[windows_ % kWindows] =
        partition.in_window / static_cast<float>(Seconds(in_window_));
    partition.in_window = 0;
  }
  in_window_ = {};
  ++windows_;
  if (windows_ < kFewestWindows) return;

  UsualWrites usual{.topic = topic, .taken = noted_};
  usual.partitions.reserve(partitions_.size());
  for (const Partition& partition : partitions_) {
    std::array rates = partition.rates;
    const std::span filled(rates.data(), std::min(windows_, kWindows));
    const auto median = filled.begin() + ((std::ssize(filled) - 1) / 2);
    std::ranges::nth_element(filled, median);
    usual.partitions.push_back({.end = partition.end, .rate = *median});
  }
  usual_ = std::make_shared<const UsualWrites>(std::move(usual));
}

bool TopicWrites::Continues(const UsualWrites& earlier) const { return earlier.taken > began_; }

double TopicWrites::Since(const UsualWrites& earlier, PartitionId id) const {
  assert(Continues(earlier) && earlier.partitions.size() == partitions_.size());
  if (noted_ <= earlier.taken) return Recent(id);
  const auto written = static_cast<double>(End(id) - earlier.partitions[id].end);
  return written / Seconds(noted_ - earlier.taken);
}

void ClusterWrites::Note(const Report& report, Duration window) {
  if (!report.up) return;
  for (const TopicReport& topic : report.topics)
    topics_[topic.name].Note(topic, report.taken.steady, window);
  if (topics_.size() == report.topics.size()) return;
  std::erase_if(topics_, [&](const auto& entry) {
    return !std::ranges::binary_search(report.topics, entry.first.View(), {}, &TopicReport::name);
  });
}

const TopicWrites* ClusterWrites::Find(const InternedString& topic) const {
  const auto found = topics_.find(topic);
  return found != topics_.end() && found->second.Known() ? &found->second : nullptr;
}

}  // namespace lagwatch::diagnosis
