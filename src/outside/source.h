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

// Why a source, or one of its groups, gives no offsets.
struct Problem {
  enum class Kind : std::uint8_t { kNoAnswer, kUnreadable, kMalformed, kNotStarted };

  Kind kind = Kind::kNoAnswer;
  std::string text;  // What is wrong, and where.

  static Problem NoAnswer(Duration timeout);
  [[nodiscard]] std::string_view Name() const;  // Of its kind, for a metric's label.
};

template <typename T>
using Result = std::expected<T, Problem>;

inline std::unexpected<Problem> Fail(Problem::Kind kind, std::string text) {
  return std::unexpected(Problem{kind, std::move(text)});
}

// How far a group has read, and who its members are.
struct Position {
  Commits commits;  // The next offsets to read, as in Kafka.
  Membership membership{.state = GroupState::kEmpty};
};

struct Group {
  std::string name;  // Valid UTF-8.
  Result<Position> position;
};

// What one read of a source is to cover. `wants` is called on the thread of the read.
struct Request {
  std::function<bool(const std::string& group)> wants;
  Duration timeout{};
};

// One Spark checkpoint, or one tree in ZooKeeper.
struct Source {
  std::string_view protocol;
  std::string place;                 // Where it is, for people. No two of a protocol are alike.
  std::string qualifier;             // Goes before the name of a group, if another has that name.
  std::optional<std::string> group;  // Its only group, where the settings name that.
  // Reads every wanted group that is there. It blocks, and on a hung mount for ever, so it runs on
  // a thread of its own. One call at a time.
  std::function<Result<std::vector<Group>>(const Request&)> read;
};

// The sources that `settings` name. It opens nothing.
std::vector<Source> Sources(const config::Outside& settings);

// The error names an option that this build cannot honour.
std::expected<void, std::string> CheckSupported(const config::Outside& settings);

}  // namespace lagwatch::outside
