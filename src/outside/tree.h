// A copy of part of a ZooKeeper tree. It is not taken at one instant.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "outside/source.h"

namespace lagwatch::outside {

struct Node {
  std::string path;
  std::optional<std::string> data;     // Only if it was asked for, and was there.
  std::vector<Node> children;          // Those that were not skipped.
  std::optional<std::string> refusal;  // Why it could not be read.

  [[nodiscard]] std::string_view Name() const {
    return std::string_view(path).substr(path.rfind('/') + 1);
  }
};

// The names that lead from the root to a node; at least one.
using RelativePath = std::span<const std::string_view>;
// What to do with a node: leave it out, list its children, or read its data.
enum class Step : std::uint8_t { kSkip, kList, kRead };
using Chooser = std::function<Step(RelativePath)>;

// Copies the nodes under `root` that `choose` asks for. It blocks. One call at a time.
using Walker =
    std::function<Result<Node>(const std::string& root, const Chooser& choose, Duration timeout)>;

}  // namespace lagwatch::outside
