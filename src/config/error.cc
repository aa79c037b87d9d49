#include "config/error.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace lagwatch::config {
namespace {

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0];
    ++row[0];
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[i - 1]);
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[i];
      row[i] = best;
    }
  }
  return row.back();
}

// "stale-after" of "--poll.stale-after".
std::string_view LastPart(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  return name.substr(name.rfind('.') + 1);
}

}  // namespace

std::optional<std::string> Nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t kFarthest = 4;
  std::optional<std::string> nearest;
  std::size_t best = std::min(kFarthest, 1 + (word.size() / 4)) + 1;
  for (const std::string& candidate : candidates) {
    if (word.size() > candidate.size() + kFarthest) continue;
    if (const std::size_t distance = EditDistance(word, candidate); distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  if (nearest) return nearest;
  // The last part may be right, and its prefix wrong or missing: --interval for --poll.interval.
  const auto same_ending = std::ranges::find_if(candidates, [&](std::string_view candidate) {
    return absl::EqualsIgnoreCase(LastPart(candidate), LastPart(word));
  });
  return same_ending == candidates.end() ? std::nullopt : std::optional(*same_ending);
}

std::string Suggest(std::string_view word, std::span<const std::string> candidates,
                    std::string_view otherwise) {
  const std::optional<std::string> nearest = Nearest(word, candidates);
  return nearest ? "did you mean " + *nearest + "?" : std::string(otherwise);
}

}  // namespace lagwatch::config
