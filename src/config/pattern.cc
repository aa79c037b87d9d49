#include "config/pattern.h"

#include <re2/re2.h>

namespace lagwatch::config {

std::expected<Pattern, std::string> Pattern::Compile(std::string_view expression) {
  auto compiled = std::make_shared<const RE2>(expression, RE2::Quiet);
  if (!compiled->ok()) return std::unexpected(compiled->error());
  return Pattern(std::move(compiled));
}

bool Pattern::Matches(std::string_view text) const { return RE2::PartialMatch(text, *compiled_); }

const std::string& Pattern::Expression() const { return compiled_->pattern(); }

}  // namespace lagwatch::config
