// The words that users see for the model's enumerations.
#include <array>
#include <string_view>
#include <utility>

#include "model/diagnosis.h"
#include "model/event.h"
#include "model/group.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch {

std::string_view Name(GroupState state) {
  static constexpr std::array kNames{"unknown", "stable", "rebalancing", "empty", "not_ready"};
  return kNames.at(std::to_underlying(state));
}

std::string_view Name(RebalanceSource source) {
  static constexpr std::array kNames{"none", "poll", "log"};
  return kNames.at(std::to_underlying(source));
}

std::string_view Name(Flag flag) {
  static constexpr std::array kNames{"uncommitted",      "unowned",    "unknown",
                                     "ahead_of_log",     "behind_log", "stalled",
                                     "open_transaction", "trailing",   "unread"};
  static_assert(kNames.size() == kFlagCount);
  return kNames.at(std::to_underlying(flag));
}

std::string_view Name(Status status) {
  static constexpr std::array kNames{"data_loss", "missing",     "stopped",        "stalled",
                                     "blocked",   "rebalancing", "falling_behind", "unknown",
                                     "ok",        "inactive"};
  return kNames.at(std::to_underlying(status));
}

std::string_view Name(Cause cause) {
  static constexpr std::array kNames{
      "no_members",     "stuck_partition",  "stuck_member", "stuck_group", "unread_partition",
      "replay_loop",    "open_transaction", "rebalancing",  "slow_member", "hot_partition",
      "producer_surge", "slow_group",       "undetermined"};
  return kNames.at(std::to_underlying(cause));
}

std::string_view Name(Event::Kind kind) {
  static constexpr std::array kNames{"status", "rebalance", "rewind", "skip", "loss", "vanished"};
  return kNames.at(std::to_underlying(kind));
}

std::string_view Name(Usage usage) {
  static constexpr std::array kNames{"none",       "brief",     "sustained",
                                     "continuous", "scheduled", "expected"};
  return kNames.at(std::to_underlying(usage));
}

}  // namespace lagwatch
