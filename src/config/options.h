// The one table of options. Flags, environment variables, TOML keys, --help and the reference page
// all follow from it, so a new option is a field in the settings and a row in options.cc.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/configuration.h"

namespace lagwatch::config {

inline constexpr Duration kLongestPollTimeout = std::chrono::minutes(5);  // librdkafka's limit.

// The settings while options are being applied to them. The optional fields have defaults that
// depend on other options, which Merge fills in at the end.
struct Draft {
  Process process;
  Cluster cluster;
  std::optional<Duration> poll_timeout;
  std::optional<Duration> stale_after;
  std::optional<log::Level> log_level;
  bool verbose = false;
  std::optional<bool> server_tls;
  std::vector<std::string> warnings;
};

enum class Kind : std::uint8_t {
  kValue,
  kBoolean,
  kPath,   // In a TOML file, relative to that file.
  kList,   // Repeatable. A stronger source replaces the whole list.
  kPairs,  // Repeatable KEY=VALUE. A stronger source replaces single keys.
};

struct Option {
  std::string_view name;
  Kind kind = Kind::kValue;
  std::string_view placeholder;
  std::string_view default_value;  // As a user would type it; empty for none or a derived one.
  std::string_view help;
  bool comma_separated = false;  // One argument may hold several values.
  bool secret = false;           // Never shown, and wiped from the process list.
  bool names_paths = false;      // Of kPairs: each VALUE is like a kPath.
  // Called with each value, and throws Error. Null for an option that has no effect.
  void (*set)(Draft&, std::string_view) = nullptr;
  bool per_cluster = false;  // From its section.

  [[nodiscard]] bool Repeatable() const { return kind == Kind::kList || kind == Kind::kPairs; }
  [[nodiscard]] std::string Flag() const { return "--" + std::string(name); }
  [[nodiscard]] std::string Variable() const;  // Such as LAGWATCH_POLL_INTERVAL.
  [[nodiscard]] std::string Meaning() const;   // The help, and whether it can be repeated.
};

// The options under one heading of --help.
struct Section {
  std::string_view title;
  bool per_cluster = false;  // May also be set in a [[cluster]] table.
  std::vector<Option> options;
  std::string_view command;  // If set, no other command takes these as flags.
};

// The table is built at first use and never changes. Safe from any thread.
const std::vector<Section>& Sections();
const std::vector<const Option*>& Options();
const Option* FindOption(std::string_view name);  // Null if there is none.

}  // namespace lagwatch::config
