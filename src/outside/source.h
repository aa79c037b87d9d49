// Places outside Kafka where consumers keep their offsets.
#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "model/group.h"
#include "model/units.h"

namespace lagwatch::outside {

struct Problem {
  enum class Kind : std::uint8_t { kNoAnswer, kUnreadable, kMalformed, kNotStarted };

  Kind kind = Kind::kNoAnswer;
  std::string text;  // What is wrong, and where.

  static Problem NoAnswer(Duration timeout);
  [[nodiscard]] std::string_view Name() const;  // Of its kind.
};

template <typename T>
using Result = std::expected<T, Problem>;

inline std::unexpected<Problem> Fail(Problem::Kind kind, std::string text) {
  return std::unexpected(Problem{kind, std::move(text)});
}

struct Position {
  Commits commits;  // The next offsets to read, as in Kafka.
  Membership membership{.state = GroupState::kEmpty};
};

struct Group {
  std::string name;  // Valid UTF-8.
  Result<Position> position;
};

struct Request {
  std::function<bool(const std::string& group)> wants;
  Duration timeout{};
};

struct Source {
  std::string_view protocol;
  std::string place;                 // Where it is, for people. No two of a protocol are alike.
  std::string qualifier;             // Goes before the name of a group, if another has that name.
  std::optional<std::string> group;  // Its only group, where the settings name that.
  // Every wanted group that is there. Blocks, on a hung mount for ever. One call at a time.
  std::function<Result<std::vector<Group>>(const Request&)> read;
};

// The sources that `settings` name. It opens nothing.
std::vector<Source> Sources(const config::Outside& settings);

// The error names an option that this build cannot honour.
std::expected<void, std::string> CheckSupported(const config::Outside& settings);

}  // namespace lagwatch::outside
