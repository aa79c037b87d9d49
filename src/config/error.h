// The error for a mistake in the configuration, and suggestions for a misspelt name.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lagwatch::config {

// Bad usage or configuration. The message says where, what and how to fix it, and holds no secret.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Error(std::string_view origin, std::string_view problem)
      : std::runtime_error(std::string(origin).append(": ").append(problem)) {}
};

// The candidate that `word` is most likely a misspelling of. None if no candidate is close.
std::optional<std::string> Nearest(std::string_view word, std::span<const std::string> candidates);

// "did you mean X?", or `otherwise` when no candidate is close.
std::string Suggest(std::string_view word, std::span<const std::string> candidates,
                    std::string_view otherwise);

}  // namespace lagwatch::config
