// The words that users see for the model's enumerations.
#include <array>
#include <string_view>
#include <utility>

#include "model/group.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch {

std::string_view Name(GroupState state) {
  static constexpr std::array kNames{"unknown", "stable", "rebalancing", "empty"};
  return kNames.at(std::to_underlying(state));
}

std::string_view Name(RebalanceSource source) {
  static constexpr std::array kNames{"none", "poll", "log"};
  return kNames.at(std::to_underlying(source));
}

std::string_view Name(Flag flag) {
  static constexpr std::array kNames{"uncommitted", "unowned", "unknown",          "ahead_of_log",
                                     "behind_log",  "stalled", "open_transaction", "trailing"};
  static_assert(kNames.size() == kFlagCount);
  return kNames.at(std::to_underlying(flag));
}

std::string_view Name(Status status) {
  static constexpr std::array kNames{"data_loss",      "stopped", "stalled", "rebalancing",
                                     "falling_behind", "unknown", "ok"};
  return kNames.at(std::to_underlying(status));
}

}  // namespace lagwatch
