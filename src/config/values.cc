#include "config/values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <limits>

#include "config/error.h"
#include "model/text.h"

namespace lagwatch::config {
namespace {

constexpr std::array<std::string_view, 20> kOwnLabels{
    "consumergroup", "group",        "topic",       "partition",   "id",
    "address",       "reason",       "state",       "status",      "protocol",
    "change",        "client_id",    "client_host", "member_id",   "member_host",
    "consumer_id",   "cluster_name", "cause",       "producer_id", "transactional_id"};

[[noreturn]] void Refuse(std::string_view text, std::string_view problem) {
  throw Error(absl::StrCat("\"", text, "\" ", problem));
}

std::optional<absl::Duration> ReadDuration(std::string_view text) {
  // Prometheus adds these units to Go's.
  static const RE2 kLongUnit(R"((\d+)([ywd]))");
  absl::Duration total;
  if (text.empty()) return std::nullopt;
  int count = 0;
  char unit = 0;
  for (std::string_view rest = text; RE2::Consume(&rest, kLongUnit, &count, &unit); text = rest) {
    total += count * absl::Hours(24) * (unit == 'y' ? 365 : unit == 'w' ? 7 : 1);
  }
  absl::Duration rest;
  if (text.starts_with('-')) return std::nullopt;
  if (!text.empty() && !absl::ParseDuration(text, &rest)) return std::nullopt;
  return total + rest;
}

}  // namespace

bool ParseBoolean(std::string_view text) {
  bool value = false;
  if (!absl::SimpleAtob(text, &value)) Refuse(text, "is neither true nor false");
  return value;
}

std::int32_t ParseInteger(std::string_view text, std::int32_t least) {
  std::int32_t value = 0;
  if (!absl::SimpleAtoi(text, &value) || value < least) {
    Refuse(text, absl::StrCat("is not a whole number from ", least, " to ",
                              std::numeric_limits<std::int32_t>::max()));
  }
  return value;
}

Duration ParseDuration(std::string_view text, Duration most) {
  const std::optional<absl::Duration> value = ReadDuration(text);
  if (!value) {
    Refuse(text, ReadDuration(absl::StrCat(text, "s"))
                     ? absl::StrCat("has no unit; for seconds write \"", text, "s\"")
                     : "is not a duration, such as 500ms, 10s, 1m30s or 2h");
  }
  if (*value < absl::Milliseconds(100) || *value > absl::FromChrono(most)) {
    Refuse(text, "is not between 100ms and " + absl::FormatDuration(absl::FromChrono(most)));
  }
  return absl::ToChronoMilliseconds(*value);
}

std::optional<Pattern> ParsePattern(std::string_view text) {
  if (text.empty()) return std::nullopt;
  auto pattern = Pattern::Compile(text);
  if (pattern) return *std::move(pattern);
  const char* fix = "put a backslash before punctuation that stands for itself";
  if (text.starts_with('*')) fix = "write .* for any text";
  if (text.contains("(?!") || text.contains("(?<!")) {
    fix = "RE2 has no look-around: leave names out with --group.exclude or --topic.exclude";
  }
  Refuse(text, absl::StrCat("is not an RE2 expression (", pattern.error(), "); ", fix));
}

std::optional<Address> SplitAddress(std::string_view text) {
  static const RE2 kAddress(
      R"((?:\[([[:xdigit:].]*:[[:xdigit:]:.]*(?:%[\w.-]+)?)\]|([\w.-]*)):(\d+))");
  std::string ipv6;
  Address address;
  if (!RE2::FullMatch(text, kAddress, &ipv6, &address.host, &address.port)) return std::nullopt;
  address.host += ipv6;
  return address;
}

Address ParseListenAddress(std::string_view text) {
  std::optional<Address> address = SplitAddress(text);
  if (!address) Refuse(text, "is not an address, such as :9308, 127.0.0.1:9308 or [::1]:9308");
  return *std::move(address);
}

std::string ParseServer(std::string_view text) {
  if (text.contains("://") || text.contains('@')) {
    // A URL can hold a password, so it is not shown.
    throw Error("write HOST:PORT, not a URL; --tls.enabled and --sasl.enabled set the protocol");
  }
  const std::optional<Address> address = SplitAddress(text);
  if (!address || address->host.empty() || address->port == 0) {
    Refuse(text, "is not HOST:PORT, such as kafka:9092 or [::1]:9092");
  }
  return address->Text();
}

ZooKeeperPath ParseZooKeeperPath(std::string_view text) {
  if (text.contains("://") || text.contains('@')) throw Error("write HOST:PORT/PATH, not a URL");
  const std::string_view servers = text.substr(0, text.find('/'));
  ZooKeeperPath place;
  for (std::string_view server : absl::StrSplit(servers, ',', absl::SkipWhitespace())) {
    server = absl::StripAsciiWhitespace(server);
    auto address = SplitAddress(server);
    if (!address) address = SplitAddress(absl::StrCat(server, ":2181"));
    if (!address || address->host.empty() || address->port == 0) {
      Refuse(server, "is not HOST:PORT, such as zookeeper:2181 or [::1]:2181");
    }
    place.servers.push_back(address->Text());
  }
  for (const std::string_view name :
       absl::StrSplit(text.substr(servers.size()), '/', absl::SkipEmpty())) {
    if (!RE2::FullMatch(name, R"(\PC+)") || name == "." || name == "..") {
      Refuse(name, "cannot be part of a path in ZooKeeper");
    }
    absl::StrAppend(&place.path, "/", name);
  }
  return place;
}

std::string ParseTelemetryPath(std::string_view text) {
  if (!RE2::FullMatch(text, R"(/[\w./~:@+-]*)")) Refuse(text, "is not a path, such as /metrics");
  if (text == "/healthz" || text.starts_with("/-/")) {
    Refuse(text, "is kept for the health checks; choose another path");
  }
  return std::string(text);
}

std::int32_t ParseShard(std::string_view text) {
  std::int32_t shard = 0;
  if (!RE2::FullMatch(text, R"((?:[a-z0-9][a-z0-9.-]*-)?(\d+))", &shard)) {
    Refuse(text, "is neither a number nor the name of a StatefulSet's pod, such as lagwatch-2");
  }
  return shard;
}

std::string ParseLabelValue(std::string_view text) {
  if (ValidText(text) != text) Refuse(text, "is not UTF-8, which Prometheus requires");
  return std::string(text);
}

std::pair<std::string, std::string> ParseLabel(std::string_view text) {
  const std::pair<std::string, std::string> label = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const auto& [name, value] = label;
  if (!text.contains('=')) Refuse(text, "is not NAME=VALUE");
  if (!RE2::FullMatch(name, R"([a-zA-Z_]\w*)") || name.starts_with("__")) {
    Refuse(name, "is not a label name; use letters, digits and _, and start with a letter");
  }
  if (name == "cluster_name")
    Refuse(name, "is one of lagwatch's labels; set it with --cluster.name");
  if (std::ranges::contains(kOwnLabels, name)) {
    Refuse(name, "is one of lagwatch's labels; choose another name");
  }
  return {name, ParseLabelValue(value)};
}

std::pair<std::string, Secret> ParseProperty(std::string_view text) {
  const std::pair<std::string, std::string> property =
      absl::StrSplit(text, absl::MaxSplits('=', 1));
  const std::string key(absl::StripAsciiWhitespace(property.first));
  if (!text.contains('=') || !RE2::FullMatch(key, R"([\w.-]+)")) {
    throw Error("write KEY=VALUE, such as client.id=lagwatch");
  }
  return {key, {property.second}};
}

std::size_t ParseName(std::string_view text, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return absl::EqualsIgnoreCase(name, text); });
  if (found == names.end()) Refuse(text, "is not one of " + absl::StrJoin(names, ", "));
  return found - names.begin();
}

}  // namespace lagwatch::config
