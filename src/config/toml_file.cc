#include "config/toml_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <toml.hpp>

#include "config/error.h"
#include "config/rule_keys.h"
#include "model/text.h"

namespace lagwatch::config {
namespace {

// toml11 recurses without a limit, and copies a value's whole line each time it reads one.
constexpr int kMaxDepth = 32;
constexpr std::size_t kMaxLineBytes = 16'384;

void CheckShape(const std::string& path, std::string text) {
  int number = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (line.size() > kMaxLineBytes) {
      throw Error(absl::StrCat(path, ":", number),
                  absl::StrCat("the line is longer than ", kMaxLineBytes, " bytes; split it"));
    }
  }
  static const RE2 kStringOrComment(
      R"re("""(?s:\\.|[^\\])*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*)re",
      RE2::Latin1);
  RE2::GlobalReplace(&text, kStringOrComment, "");
  int brackets = 0;
  int dots = 0;
  for (const char c : text) {
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') brackets = std::max(0, brackets - 1);
    dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
    if (brackets + dots > kMaxDepth) {
      throw Error(path, absl::StrCat("tables or lists are nested more than ", kMaxDepth, " deep"));
    }
  }
}

std::string_view LikelyFix(std::string_view problem, std::string_view line) {
  if (RE2::PartialMatch(line, R"(^\s*\[*\s*(cluster\.)?group\b)") &&
      RE2::PartialMatch(problem, "exists|failed to insert|already|conflict")) {
    return R"(TOML cannot have both [group] and [[group]]: write "group.filter" = ..., in quotes)";
  }
  if (line.contains("\u00a0")) return "replace its no-break space with a plain one";
  if (line.contains('\\')) return "put text that has backslashes in 'single quotes'";
  if (RE2::PartialMatch(problem, "exists|already")) return "set each key and table once";
  return R"(write key = "value", with text and durations in straight quotes)";
}

toml::value Parse(const std::string& path, const std::string& text) {
  if (ValidText(text) != text) throw Error(path, "it is not UTF-8; save it as UTF-8 text");
  if (RE2::PartialMatch(text, R"(\r([^\n]|$))"))
    throw Error(path, "its lines end with CR alone; save it with LF or CRLF");
  CheckShape(path, text);
  auto parsed = toml::try_parse_str(text);
  if (parsed.is_ok()) return std::move(parsed.unwrap());

  // toml11's own report quotes the line, which may hold a password.
  const toml::error_info& error = parsed.unwrap_err().front();
  std::string problem = error.title();
  RE2::Replace(&problem, R"(^toml::\w+: *)", "");
  RE2::Replace(&problem, "\n(?s:.*)", "");
  if (error.locations().empty()) throw Error(path, "not valid TOML: " + problem);
  const toml::source_location& where = error.locations().front().first;
  const std::string line = where.lines().empty() ? "" : where.first_line();
  throw Error(absl::StrCat(path, ":", where.first_line_number()),
              absl::StrCat("not valid TOML (", problem, "); ", LikelyFix(problem, line)));
}

// Calls `visit` for each key in the order of the file, so that the first fault is the one reported.
template <typename Visit>
void ForEachKey(const toml::value& table, const Visit& visit) {
  std::vector<std::pair<std::size_t, const toml::table::value_type*>> entries;
  for (const auto& entry : table.as_table()) {
    entries.emplace_back(entry.second.location().first_line_number(), &entry);
  }
  std::ranges::sort(entries, {}, [](const auto& e) { return std::tie(e.first, e.second->first); });
  for (const auto& [line, entry] : entries) visit(entry->first, entry->second);
}

class Reader {
 public:
  explicit Reader(std::string path) : path_(std::move(path)) {}

  TomlFile Read(const std::string& text) && {
    file_.text = text;
    Walk("", Parse(path_, text), file_.top);
    return std::move(file_);
  }

 private:
  [[nodiscard]] std::string Origin(const toml::value& value, std::string_view key) const {
    return absl::StrCat(path_, ":", value.location().first_line_number(), ": ", key);
  }

  // However TOML spells it ([poll] interval, poll.interval, "poll.interval"), a key's full path is
  // the option's name.
  void Walk(const std::string& prefix, const toml::value& node, OptionTable& table) {
    const bool in_cluster = &table != &file_.top;
    ForEachKey(node, [&](const std::string& part, const toml::value& value) {
      const std::string key = prefix + part;
      if (key == "cluster" && !in_cluster && value.is_array_of_tables()) {
        for (const toml::value& item : value.as_array()) {
          OptionTable cluster{.origin = Origin(item, "[[cluster]]")};
          Walk("", item, cluster);
          file_.clusters.push_back(std::move(cluster));
        }
      } else if (key == "group" && value.is_array_of_tables()) {
        for (const toml::value& item : value.as_array()) table.rules.push_back(ReadRule(item));
      } else if (const Option* option = OptionAt(key, in_cluster);
                 value.is_table() && (option == nullptr || key == "group")) {
        Walk(key + ".", value, table);
      } else if (option != nullptr) {
        Assign(*option, key, value, table);
      } else {
        RefuseKey(key, value, in_cluster);
      }
    });
  }

  static const Option* OptionAt(std::string_view key, bool in_cluster) {
    if (in_cluster && key == "name") return FindOption("cluster.name");
    // For files where `group` is taken by a table.
    if (key == "group.names") return FindOption("group");
    return FindOption(key);
  }

  [[noreturn]] void RefuseKey(const std::string& key, const toml::value& value,
                              bool in_cluster) const {
    const std::string origin = Origin(value, key);
    if (key == "group.match" || (key.starts_with("cluster.") && FindOption(key.substr(8)))) {
      const std::string heading = key.substr(0, key.find('.'));
      throw Error(origin, "unknown key; the heading is [[" + heading + "]], in double brackets");
    }
    std::vector<std::string> keys{"group.names", in_cluster ? "name" : "cluster"};
    for (const Option* option : Options()) keys.emplace_back(option->name);
    throw Error(origin, "unknown key; " + Suggest(key, keys, "see lagwatch --help"));
  }

  void Assign(const Option& option, const std::string& key, const toml::value& value,
              OptionTable& table) const {
    Assignment assignment{.option = &option, .origin = Origin(value, key)};
    const std::string& origin = assignment.origin;
    if (option.name == "config") throw Error(origin, "one file cannot name another");
    if (!option.per_cluster && &table != &file_.top) {
      throw Error(origin, "this is for the whole process; move it above the first [[cluster]]");
    }
    const auto earlier = std::ranges::find(table.assignments, &option, &Assignment::option);
    if (earlier != table.assignments.end())
      throw Error(origin, "already set at " + earlier->origin);

    if (value.is_table() && option.kind == Kind::kPairs) {
      AddPairs("", value, assignment.values);
    } else if (value.is_array() && option.Repeatable()) {
      for (const toml::value& item : value.as_array()) {
        assignment.values.push_back(Text(item, origin));
      }
    } else if (option.secret && !value.is_string()) {
      throw Error(origin, "put the value in quotes");
    } else if (option.kind == Kind::kPath && !Text(value, origin).empty()) {
      assignment.Add(Resolve(Text(value, origin)));
    } else {
      assignment.Add(Text(value, origin));
    }
    for (std::string& pair : assignment.values) {
      const std::size_t start = pair.find('=') + 1;
      if (option.names_paths && start > 0 && start < pair.size())
        pair = pair.substr(0, start) + Resolve(pair.substr(start));
    }
    table.assignments.push_back(std::move(assignment));
  }

  [[nodiscard]] std::string Resolve(const std::string& path) const {
    return (std::filesystem::path(path_).parent_path() / path).string();
  }

  void AddPairs(const std::string& prefix, const toml::value& node,
                std::vector<std::string>& pairs) const {
    ForEachKey(node, [&](const std::string& part, const toml::value& value) {
      const std::string key = prefix + part;
      if (key.contains('=')) throw Error(Origin(value, "a name cannot contain =; remove it"));
      if (value.is_table()) {
        AddPairs(key + ".", value, pairs);
      } else {
        pairs.push_back(key + "=" + Text(value, Origin(value, key)));
      }
    });
  }

  static std::string Text(const toml::value& value, const std::string& origin) {
    if (value.is_string()) return value.as_string();
    if (value.is_integer()) return std::to_string(value.as_integer());
    if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
    throw Error(origin, value.is_array() || value.is_table()
                            ? "takes one value; in a regular expression, join choices with |"
                            : "put the value in quotes");
  }

  [[nodiscard]] RuleTable ReadRule(const toml::value& node) const {
    RuleTable table{.origin = Origin(node, "[[group]]"), .rule = {.match = *Pattern::Compile("")}};
    ForEachKey(node, [&](const std::string& name, const toml::value& value) {
      const std::string origin = Origin(value, name);
      const RuleKey& key = FindRuleKey(name, origin);
      std::vector<std::string> values;
      if (key.kind != Kind::kPairs) {
        values.push_back(Text(value, origin));
      } else if (value.is_table()) {
        AddPairs("", value, values);
      } else {
        throw Error(origin, R"(write a table, such as { team = "payments" })");
      }
      try {
        for (const std::string& text : values) key.set(table.rule, text);
      } catch (const Error& error) {
        throw Error(origin, error.what());
      }
    });
    if (table.rule.match.Expression().empty()) {
      throw Error(table.origin, R"(say which groups it is for: match = "^name$", or ".*" for all)");
    }
    return table;
  }

  static const RuleKey& FindRuleKey(const std::string& name, const std::string& origin) {
    std::vector<std::string> names;
    for (const RuleKey& key : RuleKeys()) {
      if (key.name == name) return key;
      names.emplace_back(key.name);
    }
    throw Error(origin, "unknown key in [[group]]; " +
                            Suggest(name, names,
                                    "its keys are " + absl::StrJoin(names, ", ") +
                                        ", and other options go above it"));
  }

  std::string path_;
  TomlFile file_;
};

}  // namespace

TomlFile ParseTomlFile(const std::string& path, const std::string& text) {
  return Reader(path).Read(text);
}

bool HoldsOnlyRules(std::string_view text) {
  static const RE2 kFirstWord(R"(^[\s\["']*([\w-]+))", RE2::Latin1);
  for (const std::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    std::string word;
    if (!RE2::PartialMatch(line, kFirstWord, &word) || word == "group") continue;
    const auto begins_with_word = [&](const Option* option) {
      return option->name.substr(0, option->name.find('.')) == word;
    };
    if (word == "cluster" || std::ranges::any_of(Options(), begins_with_word)) return false;
  }
  return true;
}

}  // namespace lagwatch::config
