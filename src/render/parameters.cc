#include "render/parameters.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace lagwatch::render {
namespace {

// Far in the future, and low enough to refuse milliseconds given by mistake.
constexpr double kLatestTime = 1e11;

std::size_t IndexOf(std::string_view name, std::string_view value,
                    const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) RefuseParameter(name, "use one of " + absl::StrJoin(choices, ", "));
  return found - choices.begin();
}

}  // namespace

void RefuseParameter(std::string_view name, std::string_view problem) {
  throw Refusal(400, "bad_parameter", absl::StrCat(name, ": ", problem));
}

Parameters::Parameters(const Query& query, const std::vector<std::string_view>& known)
    : query_(query) {
  for (const auto& [name, value] : query) {
    if (known.empty()) RefuseParameter(name, "this path takes no parameters");
    if (!std::ranges::contains(known, name))
      RefuseParameter(name, "unknown; this path takes " + absl::StrJoin(known, ", "));
    if (query.count(name) > 1) RefuseParameter(name, "give it once");
  }
}

std::optional<std::string> Parameters::Text(const std::string& name) const {
  const auto found = query_.find(name);
  return found == query_.end() ? std::nullopt : std::optional(found->second);
}

bool Parameters::Boolean(const std::string& name) const {
  return Choice(name, {"false", "true"}) == 1;
}

std::optional<WallTime> Parameters::Time(const std::string& name) const {
  const auto text = Text(name);
  if (!text) return std::nullopt;
  double seconds = 0;
  const bool valid = absl::SimpleAtod(*text, &seconds) && seconds >= 0 && seconds <= kLatestTime;
  if (!valid) RefuseParameter(name, "use Unix seconds, such as 1800000000.5");
  return WallTime(FromSeconds(seconds));
}

Window Parameters::Page(const std::string& prefix) const {
  Window window;
  if (prefix.empty()) window.limit = kDefaultLimit;
  const std::string offset = prefix + "offset";
  const std::string limit = prefix + "limit";
  if (const auto text = Text(offset); text && !absl::SimpleAtoi(*text, &window.offset))
    RefuseParameter(offset, "use a whole number from 0");
  if (const auto text = Text(limit);
      text && (!absl::SimpleAtoi(*text, &window.limit) || window.limit > kMaxLimit))
    RefuseParameter(limit, absl::StrCat("use a whole number from 0 to ", kMaxLimit));
  return window;
}

std::size_t Parameters::Choice(const std::string& name,
                               const std::vector<std::string_view>& choices) const {
  const auto text = Text(name);
  return text ? IndexOf(name, *text, choices) : 0;
}

std::vector<std::size_t> Parameters::Choices(const std::string& name,
                                             const std::vector<std::string_view>& choices) const {
  std::vector<std::size_t> indices;
  const std::string given = Text(name).value_or("");
  for (const std::string_view value : absl::StrSplit(given, ',', absl::SkipWhitespace()))
    indices.push_back(IndexOf(name, absl::StripAsciiWhitespace(value), choices));
  return indices;
}

}  // namespace lagwatch::render
