#include "outside/offsets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

namespace lagwatch::outside {

bool IsTopicName(std::string_view text) {
  constexpr std::size_t kLongest = 249;
  return !text.empty() && text.size() <= kLongest && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  });
}

std::optional<PartitionId> ParsePartition(std::string_view text) {
  PartitionId partition = 0;
  if (!absl::SimpleAtoi(text, &partition) || partition < 0) return std::nullopt;
  return partition;
}

void Offsets::Add(const std::string& topic, PartitionId partition, std::int64_t offset) {
  if (offset < 0) return;
  Offset& kept = topics_[topic].try_emplace(partition, Offset{offset}).first->second;
  kept = std::min(kept, Offset{offset});
}

Commits Offsets::Sorted() const {
  Commits commits;
  for (const auto& [topic, partitions] : topics_) {
    std::vector<Commit> rows;
    for (const auto& [partition, offset] : partitions) rows.push_back({partition, offset});
    commits.push_back({topic, PackedRows<Commit>(rows)});
  }
  return commits;
}

}  // namespace lagwatch::outside
