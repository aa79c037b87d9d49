#include "model/text.h"

#include <absl/strings/escaping.h>
#include <absl/time/time.h>
#include <simdutf.h>

namespace lagwatch {

std::string ValidText(std::string_view bytes) {
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? std::string(bytes)
                                                            : absl::CHexEscape(bytes);
}

std::string ReadableDuration(Duration duration) {
  const absl::Duration exact = absl::FromChrono(duration);
  return absl::FormatDuration(exact < absl::Seconds(1) ? exact
                                                       : absl::Trunc(exact, absl::Seconds(1)));
}

}  // namespace lagwatch
