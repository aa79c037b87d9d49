#pragma once

#include <cstdint>
#include <string>

namespace lagwatch::kafka {

// The steps of reaching a broker, in their order.
enum class Step : std::uint8_t { kName, kConnection, kTls, kLogin, kAnswer };

// Why a broker cannot be reached. It holds no secret, but may hold a stranger's text.
struct ConnectionError {
  Step step = Step::kAnswer;
  std::string cause;
  std::string fix;  // Empty where the cause does not point to one.

  [[nodiscard]] std::string Text() const { return fix.empty() ? cause : cause + "; " + fix; }
};

}  // namespace lagwatch::kafka
