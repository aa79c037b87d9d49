// Groups that keep their offsets outside Kafka.
#pragma once

#include <string_view>

namespace lagwatch {

// Values of such a group's `protocol`.
inline constexpr std::string_view kSparkProtocol = "spark";
inline constexpr std::string_view kZooKeeperProtocol = "zookeeper";
inline constexpr std::string_view kStormProtocol = "storm";

constexpr bool IsOutsideKafka(std::string_view protocol) {
  return protocol == kSparkProtocol || protocol == kZooKeeperProtocol || protocol == kStormProtocol;
}

// A group whose name is taken is reported as "zookeeper/NAME". No name in ZooKeeper has a slash.
constexpr std::string_view NameInZooKeeper(std::string_view reported) {
  return reported.substr(reported.rfind('/') + 1);
}

}  // namespace lagwatch
