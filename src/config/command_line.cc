#include "config/command_line.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include "config/error.h"

namespace lagwatch::config {
namespace {

constexpr std::string_view kSeeHelp = "see lagwatch --help";

std::string_view BeforeValue(std::string_view argument) {
  return argument.substr(0, argument.find('='));
}

// The option that an argument such as --name or --name=value sets, if any.
const Option* OptionOf(std::string_view argument) {
  return argument.starts_with("--") ? FindOption(BeforeValue(argument).substr(2)) : nullptr;
}

bool IsSecretFlag(std::string_view argument) {
  const Option* option = OptionOf(argument);
  return option != nullptr && option->secret;
}

// Two flags in one YAML item or one quoted variable would make a secret part of a value that is
// shown.
void RefuseEmbeddedSecret(const std::string& argument) {
  for (const Option* option : Options()) {
    const std::size_t place = option->secret ? argument.rfind(option->Flag()) : 0;
    if (place == 0 || place == std::string::npos) continue;
    if (absl::ascii_isspace(argument[place - 1]) || argument[place - 1] == ',') {
      throw Error(option->Flag(),
                  "it is inside another argument; give each flag as one of its own");
    }
  }
}

void Declare(CLI::App& app, const Section& section, const Option& option) {
  std::string help = option.Meaning();
  if (!option.default_value.empty()) absl::StrAppend(&help, " Default: ", option.default_value);
  const std::string group(section.title);
  if (option.kind == Kind::kBoolean) {
    app.add_flag(absl::StrCat(option.Flag(), ",!--no-", option.name))
        ->description(help)
        ->group(group);
  } else {
    app.add_option(option.Flag())
        ->description(help)
        ->group(group)
        ->take_all()
        ->option_text(std::string(option.placeholder));
  }
}

void DescribeUsage(CLI::App& app, std::span<const CommandUsage> commands) {
  std::string usage = "Usage:";
  for (const auto& [name, operands, summary] : commands) {
    std::string line = "lagwatch";
    for (const std::string_view word : {name, operands}) {
      if (!word.empty()) absl::StrAppend(&line, " ", word);
    }
    absl::StrAppendFormat(&usage, "\n  %-40s%s", line + " [OPTIONS]", summary);
  }
  app.usage(usage);
  app.footer(
      "A flag beats the environment (LAGWATCH_POLL_INTERVAL), which beats the TOML file.\n"
      "Booleans are bare, =true, =false or --no-NAME. Durations are like 500ms, 1m30s or 2h.\n"
      "Exit status: 0 done, 1 failed, 2 bad usage or configuration.");
  const auto formatter = app.get_formatter();
  formatter->column_width(42);
  formatter->right_column_width(58);
  formatter->long_option_alignment_ratio(0.15F);
  formatter->enable_default_flag_values(false);
  formatter->enable_footer_formatting(false);
}

// CLI11 reads [[aabb]], with every character doubled, as an escaped [ab], and has no switch against
// that. The value is not shown, as it may be a password.
void RefuseDoubledBrackets(const Option& option, std::string_view value) {
  const auto is_doubled = [](const auto& pair) { return pair.front() == pair.back(); };
  if (!value.starts_with("[[") || !value.ends_with("]]")) return;
  if (!std::ranges::all_of(value | std::views::chunk(2), is_doubled)) return;
  throw Error(option.Flag(), absl::StrCat("a value of the form [[aabb]] cannot be a flag's; set ",
                                          option.Variable(), ", or put it in the TOML file"));
}

// Refuses the arguments that CLI11 would misread. Returns the rest with each `--name=` spelt as
// `--name ""`: kafka_exporter's users write the first, and CLI11 knows only the second.
std::vector<std::string> CheckedArguments(std::span<const std::string> arguments) {
  std::ranges::for_each(arguments, RefuseEmbeddedSecret);
  std::vector<std::string> checked;
  std::size_t next = 0;
  while (next < arguments.size() && arguments[next] != "--") {
    const std::string& argument = arguments[next];
    ++next;
    checked.push_back(argument);
    const Option* option = OptionOf(argument);
    if (option == nullptr) continue;

    const std::string flag = option->Flag();
    if (option->kind == Kind::kBoolean) {
      if (argument == flag + "=") throw Error(flag, "write =true or =false");
    } else if (argument == flag + "=") {
      checked.back() = flag;
      checked.emplace_back();
    } else if (argument != flag) {
      RefuseDoubledBrackets(*option, std::string_view(argument).substr(flag.size() + 1));
    } else if (next < arguments.size() && OptionOf(arguments[next]) == nullptr) {
      RefuseDoubledBrackets(*option, arguments[next]);
      checked.push_back(arguments[next]);
      ++next;
    } else {
      throw Error(flag,
                  absl::StrCat("its value is missing; write ", flag, "=", option->placeholder));
    }
  }
  checked.append_range(arguments.subspan(next));
  return checked;
}

Assignments CollectFlags(const CLI::App& app) {
  Assignments flags;
  for (const Option* option : Options()) {
    const std::vector<std::string>& results = app.get_option(option->Flag())->results();
    if (results.empty()) continue;
    Assignment& flag = flags.emplace_back(Assignment{.option = option, .origin = option->Flag()});
    for (const std::string& result : results) {
      if (!option->Repeatable()) flag.values.clear();
      flag.Add(result);
    }
  }
  return flags;
}

// `shown` is false where the argument may be the rest of a password that has a space in it.
[[noreturn]] void RefuseUnknown(std::string_view kind, const std::string& name,
                                std::span<const std::string> known, bool shown) {
  if (shown)
    throw Error(absl::StrCat("unknown ", kind, " ", name, "; ", Suggest(name, known, kSeeHelp)));
  throw Error(absl::StrCat("unknown ", kind, " after a secret, so it is not shown; ",
                           Suggest(name, known, "quote a value that has spaces")));
}

// Whether only plain words stand between a secret option and `word`.
bool FollowsSecret(std::span<const std::string> arguments, const std::string& word) {
  bool follows = false;
  for (const std::string& argument : arguments) {
    if (argument == word) break;
    if (OptionOf(argument) != nullptr) follows = IsSecretFlag(argument);
  }
  return follows;
}

[[noreturn]] void RefuseFlag(const std::string& word, std::span<const std::string> arguments) {
  // A list of arguments in YAML often has "--name value" as one item.
  std::string flag = word.substr(0, word.find_first_of("= :"));
  if (OptionOf(flag) != nullptr) throw Error(flag, "put = between the flag and its value");
  std::vector<std::string> known{"--help", "--version"};
  for (const Option* option : Options()) known.push_back(option->Flag());
  // What follows a short flag is its value.
  if (!flag.starts_with("--") && !Nearest(flag, known)) flag = flag.substr(0, 2);
  RefuseUnknown("flag", flag, known, !FollowsSecret(arguments, word));
}

[[noreturn]] void RefuseWord(const std::string& word, std::span<const std::string> arguments,
                             std::span<const CommandUsage> commands) {
  const std::string unexpected = "unexpected argument " + word;
  if (word == "true" || word == "false") throw Error(unexpected + "; write --NAME=" + word);
  if (word.ends_with(".toml")) throw Error(unexpected + "; write --config=" + word);
  std::vector<std::string> known;
  for (const CommandUsage& command : commands) {
    if (!command.name.empty()) known.emplace_back(command.name);
  }
  for (const Option* option : Options()) known.push_back(option->Flag());
  RefuseUnknown("argument", std::string(BeforeValue(word)), known, !FollowsSecret(arguments, word));
}

// The arguments that are not options.
std::vector<std::string> CollectWords(const CLI::App& app, std::span<const std::string> arguments) {
  std::vector<std::string> words;
  bool after_dashes = false;
  for (const std::string& word : app.remaining()) {
    if (after_dashes || !word.starts_with('-')) {
      words.push_back(word);
    } else if (word == "--") {
      after_dashes = true;
    } else {
      RefuseFlag(word, arguments);
    }
  }
  return words;
}

}  // namespace

CommandLine ParseCommandLine(std::span<const std::string> arguments,
                             std::span<const CommandUsage> commands, std::string_view version) {
  CLI::App app("Exports Kafka consumer lag to Prometheus.", "lagwatch");
  app.allow_extras();  // CLI11's own complaint would show their values, and suggest nothing.
  app.set_help_flag("-h,--help", "Print this help.")->group("General");
  app.set_version_flag("--version", absl::StrCat("lagwatch ", version, "\n"), "Print the version.")
      ->group("General");
  for (const Section& section : Sections()) {
    for (const Option& option : section.options) Declare(app, section, option);
  }
  DescribeUsage(app, commands);
  std::vector<std::string> last_first = CheckedArguments(arguments);
  std::ranges::reverse(last_first);  // As App::parse takes a vector.
  try {
    app.parse(std::move(last_first));
  } catch (const CLI::CallForHelp&) {
    return {.answer = app.help()};
  } catch (const CLI::CallForVersion& call) {
    return {.answer = call.what()};
  } catch (const CLI::ParseError& error) {
    throw Error(absl::StrCat(error.what(), "; ", kSeeHelp));
  }

  CommandLine line{.flags = CollectFlags(app)};
  line.operands = CollectWords(app, arguments);
  if (line.operands.empty()) return line;
  const auto command = std::ranges::find(commands, line.operands.front(), &CommandUsage::name);
  if (command == commands.end()) RefuseWord(line.operands.front(), arguments, commands);
  line.command = command->name;
  line.operands.erase(line.operands.begin());
  if (command->operands.empty() && !line.operands.empty()) {
    RefuseWord(line.operands.front(), arguments, {});
  }
  return line;
}

void WipeSecrets(std::span<char* const> argv) {
  for (std::size_t i = 0; i < argv.size(); ++i) {
    if (!IsSecretFlag(argv[i])) continue;
    char* value = std::strchr(argv[i], '=');
    if (value != nullptr) {
      ++value;
    } else if (i + 1 < argv.size()) {
      ++i;
      value = argv[i];
    } else {
      return;
    }
    std::memset(value, 0, std::strlen(value));
  }
}

}  // namespace lagwatch::config
