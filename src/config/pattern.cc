#include "config/pattern.h"

#include <absl/strings/numbers.h>
#include <re2/re2.h>

#include <vector>

namespace lagwatch::config {

std::expected<Pattern, std::string> Pattern::Compile(std::string_view expression) {
  auto compiled = std::make_shared<const RE2>(expression, RE2::Quiet);
  if (!compiled->ok()) return std::unexpected(compiled->error());
  return Pattern(std::move(compiled));
}

bool Pattern::Matches(std::string_view text) const { return RE2::PartialMatch(text, *compiled_); }

std::optional<std::string_view> Pattern::Capture(std::string_view text,
                                                 const std::string& name) const {
  int number = 0;
  const auto& named = compiled_->NamedCapturingGroups();
  if (const auto found = named.find(name); found != named.end()) {
    number = found->second;
  } else if (!absl::SimpleAtoi(name, &number) || number > compiled_->NumberOfCapturingGroups()) {
    return std::nullopt;
  }
  std::vector<std::string_view> parts(number + 1);
  if (!compiled_->Match(text, 0, text.size(), RE2::UNANCHORED, parts.data(), number + 1)) return "";
  return parts.back();
}

const std::string& Pattern::Expression() const { return compiled_->pattern(); }

std::optional<std::string> Pattern::Literal() const {
  // A bare dot is taken as itself, as that is how people write names.
  static const RE2 anchored(R"(\^((?:[^\\*+?()\[\]{}|^$]|\\[[:punct:]])+)\$)");
  static const RE2 escape(R"(\\(.))");
  std::string name;
  if (!RE2::FullMatch(Expression(), anchored, &name)) return std::nullopt;
  RE2::GlobalReplace(&name, escape, R"(\1)");
  return name;
}

}  // namespace lagwatch::config
