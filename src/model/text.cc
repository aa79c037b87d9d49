#include "model/text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>
#include <simdutf.h>

#include <cassert>

namespace lagwatch {

std::string ValidText(std::string_view bytes) {
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? std::string(bytes)
                                                            : absl::CHexEscape(bytes);
}

std::string WithCommas(std::string digits) {
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

std::string NumberText(std::int64_t number) {
  assert(number >= 0);
  return WithCommas(std::to_string(number));
}

std::string CountText(std::int64_t count, std::string_view noun) {
  return absl::StrCat(NumberText(count), " ", noun, count == 1 ? "" : "s");
}

std::string ReadableDuration(Duration duration) {
  const absl::Duration exact = absl::FromChrono(duration);
  return absl::FormatDuration(exact < absl::Seconds(1) ? exact
                                                       : absl::Trunc(exact, absl::Seconds(1)));
}

}  // namespace lagwatch
