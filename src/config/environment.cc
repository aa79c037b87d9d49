#include "config/environment.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "config/error.h"

namespace lagwatch::config {
namespace {

// Kubernetes describes each Service of a namespace to all its pods, in variables named after it.
bool DescribesService(std::string_view name, std::string_view value) {
  static const RE2 kName(R"(_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_\w+)?)$)");
  static const RE2 kUrl("^(tcp|udp|sctp)://");
  return RE2::PartialMatch(name, kName) ||
         (name.ends_with("_PORT") && RE2::PartialMatch(value, kUrl));
}

// A Secret made with echo, or a file of variables saved on Windows, leaves a line ending on the
// value.
std::string_view WithoutLineEnd(std::string_view value) {
  return value.substr(0, value.find_last_not_of("\r\n") + 1);
}

Assignment Assign(const Option& option, const std::string& name, std::string_view value) {
  Assignment assignment{.option = &option, .origin = name};
  if (!option.Repeatable()) {
    assignment.Add(WithoutLineEnd(value));
    return assignment;
  }
  // A variable cannot be repeated, and a property's value can hold commas.
  const auto separators = absl::ByAnyChar(option.kind == Kind::kList ? ",\n" : "\n");
  for (const std::string_view item : absl::StrSplit(value, separators, absl::SkipWhitespace())) {
    assignment.Add(absl::StripAsciiWhitespace(item));
  }
  return assignment;
}

}  // namespace

Environment ProcessEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  return environment;
}

Assignments ReadEnvironment(const Environment& environment) {
  std::vector<std::string> known;
  for (const Option* option : Options()) known.push_back(option->Variable());

  Assignments assignments;
  for (const auto& [name, value] : environment) {
    if (!name.starts_with("LAGWATCH_") || value.empty()) continue;
    if (const auto found = std::ranges::find(known, name); found != known.end()) {
      assignments.push_back(Assign(*Options()[found - known.begin()], name, value));
    } else if (!DescribesService(name, value)) {
      throw Error("unknown variable " + name + "; " +
                  Suggest(name, known, "unset it, or see lagwatch --help for the options"));
    }
  }
  return assignments;
}

void ApplyLoginVariables(const Environment& environment, Sasl& sasl) {
  if (!sasl.enabled && !sasl.mechanism) return;
  const auto fill = [&](std::string& setting, const std::string& name) {
    if (!setting.empty() || !environment.contains(name)) return;
    setting = WithoutLineEnd(environment.at(name));
    sasl.fallback_variables.insert(name);
  };
  if (sasl.password_file.empty()) fill(sasl.password.value, "SASL_USER_PASSWORD");
  if (sasl.oauth_token_file.empty()) fill(sasl.oauth_token_url, "SASL_OAUTHBEARER_TOKEN_URL");
  fill(sasl.aws_region, "AWS_REGION");
}

}  // namespace lagwatch::config
