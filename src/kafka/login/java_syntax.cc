#include "kafka/login/java_syntax.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>
#include <simdutf.h>

#include <algorithm>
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

std::string FromUtf8OrLatin1(std::string_view text) {
  if (simdutf::validate_utf8(text.data(), text.size())) return std::string(text);
  std::string utf8(text.size() * 2, '\0');
  utf8.resize(simdutf::convert_latin1_to_utf8(text.data(), text.size(), utf8.data()));
  return utf8;
}

// Consumes `token`, and the spaces and comments before it. A failure consumes only those.
template <typename... Parts>
bool ConsumeJaas(std::string_view& text, const RE2& token, Parts*... parts) {
  static const RE2 gap(R"((?:\s+|//[^\r\n]*|/\*(?s:.*?)(?:\*/|$))*)");
  RE2::Consume(&text, gap);
  return RE2::Consume(&text, token, parts...);
}

std::optional<std::string> ConsumeJaasValue(std::string_view& text) {
  static const RE2 value(R"re("((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|([^\s"';]+))re");
  std::string double_quoted;
  std::string single_quoted;
  std::string bare;
  if (!ConsumeJaas(text, value, &double_quoted, &single_quoted, &bare)) return std::nullopt;
  // JAAS has no \u escape: the backslash is dropped like that before any other letter.
  const std::string quoted =
      absl::StrReplaceAll(double_quoted + single_quoted, {{"\\\\", "\\\\"}, {"\\u", "u"}});
  return *Unescape(quoted) + bare;
}

// Up to its semicolon. On failure `text` is left at the fault.
std::optional<JaasEntry> ConsumeJaasEntry(std::string_view& text) {
  static const RE2 java_class(R"((?:[\w$]+\.)*([\w$]+))");
  static const RE2 flag(R"((?i:required|requisite|sufficient|optional)\b)");
  static const RE2 option_name(R"re("?([\w.$-]+)"?)re");
  static const RE2 equals("=");
  static const RE2 secret(R"((?i).*(password|secret|secret.*key|token|assertion))");
  static const RE2 unquoted(R"(^\s*[^\s"'])");
  JaasEntry entry;
  if (!ConsumeJaas(text, java_class, &entry.login_module)) return std::nullopt;
  if (!ConsumeJaas(text, flag)) return std::nullopt;
  for (std::string name; ConsumeJaas(text, option_name, &name);) {
    if (!ConsumeJaas(text, equals)) return std::nullopt;
    if (RE2::FullMatch(name, secret) && RE2::PartialMatch(text, unquoted))
      entry.has_unquoted_secret = true;
    const auto value = ConsumeJaasValue(text);
    if (!value) return std::nullopt;
    entry.options[name] = *value;
  }
  return entry;
}

// From after a section's name to its end.
std::optional<std::vector<JaasEntry>> ConsumeJaasEntries(std::string_view& text) {
  static const RE2 opening(R"(\{)");
  static const RE2 closing(R"(\})");
  static const RE2 semicolon(";");
  if (!ConsumeJaas(text, opening)) return std::nullopt;
  std::vector<JaasEntry> entries;
  while (!ConsumeJaas(text, closing)) {
    auto entry = ConsumeJaasEntry(text);
    if (!entry || !ConsumeJaas(text, semicolon)) return std::nullopt;
    entries.push_back(*std::move(entry));
  }
  ConsumeJaas(text, semicolon);
  return entries;
}

}  // namespace

std::expected<std::map<std::string, std::string>, std::string> ParseJavaProperties(
    std::string_view text) {
  static const RE2 key_and_separator(R"(((?:[^\\=:\s]|\\.)*)\s*[=:]?\s*)", RE2::Latin1);
  const std::string unified =
      absl::StrReplaceAll(FromUtf8OrLatin1(text), {{"\r\n", "\n"}, {"\r", "\n"}}) + "\n";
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
  static const RE2 semicolon(";");
  static const RE2 end("$");
  auto entry = ConsumeJaasEntry(text);
  ConsumeJaas(text, semicolon);
  if (entry && ConsumeJaas(text, end)) return *std::move(entry);
  return std::unexpected(
      R"(expected one entry such as LoginModule required username="..." password="..."; )"
      R"(with a \ at the end of each line but its last)");
}

std::expected<std::vector<JaasEntry>, std::string> ParseJaasSection(std::string_view text,
                                                                    std::string_view section) {
  static const RE2 section_name(R"re("?([\w.$*-]+)"?)re");
  static const RE2 end("$");
  if (!simdutf::validate_utf8(text.data(), text.size()))
    return std::unexpected("it is not UTF-8; save it as UTF-8 text");
  std::vector<JaasEntry> wanted;
  std::string_view rest = text;
  while (!ConsumeJaas(rest, end)) {
    std::string name;
    std::optional<std::vector<JaasEntry>> entries;
    if (ConsumeJaas(rest, section_name, &name)) entries = ConsumeJaasEntries(rest);
    if (!entries) {
      const auto line = std::ranges::count(text.substr(0, text.size() - rest.size()), '\n') + 1;
      return std::unexpected(
          std::format(R"(line {} is not JAAS; write {} {{ LoginModule required name="value"; }};)",
                      line, section));
    }
    if (name != section) continue;
    if (!wanted.empty()) return std::unexpected(std::format("it has {} twice; keep one", section));
    wanted = *std::move(entries);
  }
  if (wanted.empty())
    return std::unexpected(std::format("it has no login in a section {} {{ ... }};", section));
  return wanted;
}

}  // namespace lagwatch::kafka
