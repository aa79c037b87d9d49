#include "kafka/login/java_syntax.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>
#include <simdutf.h>

#include <format>
#include <optional>
#include <vector>

namespace lagwatch::kafka {
namespace {

// Java's escapes, which differ from C's: any character may follow a backslash, and a character
// beyond 16 bits is two \u escapes. nullopt for a bad \u escape.
std::optional<std::string> Unescape(std::string_view text) {
  static const RE2 code_unit(R"(\\u([[:xdigit:]]{4}))", RE2::Latin1);
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with("\\u")) {
      std::u16string units;
      for (unsigned short unit = 0; RE2::Consume(&text, code_unit, RE2::Hex(&unit));) {
        units.push_back(unit);
      }
      std::string utf8(units.size() * 3, '\0');
      utf8.resize(simdutf::convert_utf16_to_utf8(units.data(), units.size(), utf8.data()));
      if (utf8.empty() || utf8.contains('\0')) return std::nullopt;
      plain += utf8;
    } else if (text.front() == '\\' && text.size() > 1) {
      const auto control = kLetters.find(text[1]);
      plain += control == std::string_view::npos ? text[1] : kControls[control];
      text.remove_prefix(2);
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

bool Continues(std::string_view line) {
  const auto backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

}  // namespace

std::expected<std::map<std::string, std::string>, std::string> ParseJavaProperties(
    std::string_view text) {
  static const RE2 key_and_separator(R"(((?:[^\\=:\s]|\\.)*)\s*[=:]?\s*)", RE2::Latin1);
  const std::string unified = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}}) + "\n";
  std::map<std::string, std::string> properties;
  std::string joined;
  int number = 0;
  for (std::string_view line : absl::StrSplit(unified, '\n')) {
    ++number;
    line = absl::StripLeadingAsciiWhitespace(line);
    if (joined.empty() && (line.empty() || line.front() == '#' || line.front() == '!')) continue;
    joined += line;
    if (Continues(line)) {
      joined.pop_back();
      continue;
    }
    std::string_view rest = joined;
    std::string_view raw_key;
    RE2::Consume(&rest, key_and_separator, &raw_key);
    const auto key = Unescape(raw_key);
    const auto value = Unescape(rest);
    if (!key || !value) {
      return std::unexpected(
          std::format(R"(line {} has a bad \u escape; write a backslash as \\)", number));
    }
    properties[*key] = *value;
    joined.clear();
  }
  return properties;
}

std::expected<JaasEntry, std::string> ParseJaasEntry(std::string_view text) {
  static const RE2 head(
      R"(\s*(?:[\w$]+\.)*([\w$]+)\s+(?i:required|requisite|sufficient|optional)\b)");
  static const RE2 option(
      R"re(\s*([\w.$-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s"';]+)))re");
  static const RE2 end(R"(\s*;?\s*)");
  const auto malformed = std::unexpected<std::string>(
      R"(expected one entry such as LoginModule required username="..." password="..."; )"
      R"(with a \ at the end of each line but its last)");

  JaasEntry entry;
  if (!RE2::Consume(&text, head, &entry.login_module)) return malformed;
  std::string name;
  std::string double_quoted;
  std::string single_quoted;
  std::string bare;
  while (RE2::Consume(&text, option, &name, &double_quoted, &single_quoted, &bare)) {
    // JAAS has no \u escape: the backslash is dropped like that before any other letter.
    const std::string quoted =
        absl::StrReplaceAll(double_quoted + single_quoted, {{"\\\\", "\\\\"}, {"\\u", "u"}});
    entry.options[name] = *Unescape(quoted) + bare;
  }
  if (!RE2::FullMatch(text, end)) return malformed;
  return entry;
}

}  // namespace lagwatch::kafka
