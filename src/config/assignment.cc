#include "config/assignment.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

namespace lagwatch::config {

void Assignment::Add(std::string_view text) {
  if (!option->comma_separated) {
    values.emplace_back(text);
    return;
  }
  for (const std::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    values.emplace_back(absl::StripAsciiWhitespace(item));
  }
}

}  // namespace lagwatch::config
