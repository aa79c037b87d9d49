// From the text of an option to its value. Each throws Error with the problem and the fix; the
// caller adds where the text came from.
#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/configuration.h"
#include "config/pattern.h"
#include "model/units.h"

namespace lagwatch::config {

bool ParseBoolean(std::string_view text);
std::int32_t ParseInteger(std::string_view text, std::int32_t least);

// As in Go and Prometheus: 500ms, 1m30s, 1.5h, 2d. No setting is useful below 100ms.
Duration ParseDuration(std::string_view text, Duration most = std::chrono::days(365));

// Empty text gives no pattern, where RE2 would give one that matches everything.
std::optional<Pattern> ParsePattern(std::string_view text);

// HOST:PORT or [IPv6]:PORT, where the host may be empty and the port 0. None for anything else.
std::optional<Address> SplitAddress(std::string_view text);
Address ParseListenAddress(std::string_view text);
std::string ParseServer(std::string_view text);
// As Kafka's zookeeper.connect: zk1:2181,zk2/kafka. The servers or the path may be left out.
ZooKeeperPath ParseZooKeeperPath(std::string_view text);
std::string ParseTelemetryPath(std::string_view text);

// A number, or the name of a StatefulSet's pod.
std::int32_t ParseShard(std::string_view text);

std::string ParseLabelValue(std::string_view text);
// NAME=VALUE, where the name is valid and is not one of lagwatch's own labels.
std::pair<std::string, std::string> ParseLabel(std::string_view text);
// KEY=VALUE. The error shows none of it.
std::pair<std::string, Secret> ParseProperty(std::string_view text);

// Which of `names` the text is, whatever its case.
std::size_t ParseName(std::string_view text, const std::vector<std::string>& names);

template <typename T>
T ParseChoice(std::string_view text, std::initializer_list<std::pair<const char*, T>> choices) {
  std::vector<std::string> names;
  for (const auto& choice : choices) names.emplace_back(choice.first);
  return choices.begin()[ParseName(text, names)].second;
}

}  // namespace lagwatch::config
