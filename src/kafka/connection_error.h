#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace lagwatch::kafka {

// The steps of reaching a broker, in their order.
enum class Step : std::uint8_t { kName, kConnection, kTls, kLogin, kAnswer };

// Why a broker cannot be reached. It holds no secret, but may hold untrusted text from the peer.
struct ConnectionError {
  Step step = Step::kAnswer;  // Where to look for the cause. After a hang-up it is a guess.
  std::string cause;
  std::string fix;  // Empty where the cause does not point to one.
  // The name, a certificate or the login really was turned down, so trying again at once is futile.
  bool refused = false;

  [[nodiscard]] std::string Text() const { return fix.empty() ? cause : cause + "; " + fix; }
};

inline ConnectionError Refused(Step step, std::string cause, std::string fix = "") {
  return {.step = step, .cause = std::move(cause), .fix = std::move(fix), .refused = true};
}

}  // namespace lagwatch::kafka
