#include "config/command_line.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstring>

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

void Declare(CLI::App& app, const Section& section, const Option& option) {
  std::string help(option.help);
  if (option.Repeatable()) {
    help += option.comma_separated ? " Repeatable, or comma-separated." : " Repeatable.";
  }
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
    absl::StrAppendFormat(&usage, "\n  %-38s%s", line + " [OPTIONS]", summary);
  }
  app.usage(usage);
  app.footer(
      "A flag beats the environment (LAGWATCH_POLL_INTERVAL), which beats the TOML file.\n"
      "Booleans are bare, =true, =false or --no-NAME. Durations are like 500ms, 1m30s or 2h.\n"
      "Exit status: 0 done, 1 failed, 2 bad usage or configuration.");
  const auto formatter = app.get_formatter();
  formatter->column_width(40);
  formatter->right_column_width(60);
  formatter->long_option_alignment_ratio(0);
  formatter->enable_default_flag_values(false);
  formatter->enable_footer_formatting(false);
}

// CLI11 takes its arguments last first, and would give "--name=" the next one as its value.
std::vector<std::string> ForCli11(std::span<const std::string> arguments) {
  std::vector<std::string> result;
  for (const std::string& argument : arguments) {
    const Option* option = OptionOf(argument);
    if (option != nullptr && argument == option->Flag() + "=") {
      if (option->kind == Kind::kBoolean) throw Error(option->Flag(), "write =true or =false");
      result.insert(result.end(), {option->Flag(), ""});
    } else {
      result.push_back(argument);
    }
  }
  std::ranges::reverse(result);
  return result;
}

Assignments CollectFlags(const CLI::App& app) {
  Assignments flags;
  for (const Option* option : Options()) {
    const std::vector<std::string>& results = app.get_option(option->Flag())->results();
    if (results.empty()) continue;
    Assignment& flag = flags.emplace_back(Assignment{.option = option, .origin = option->Flag()});
    for (const std::string& result : results) {
      // The flag that was taken for a value may hold a secret.
      if (OptionOf(result) != nullptr) throw Error(flag.origin, "its value is missing");
      if (!option->Repeatable()) flag.values.clear();
      flag.Add(result);
    }
  }
  return flags;
}

// The arguments that are not options.
std::vector<std::string> CollectWords(const CLI::App& app) {
  std::vector<std::string> words;
  bool after_dashes = false;
  for (const std::string& word : app.remaining()) {
    if (after_dashes || !word.starts_with('-')) {
      words.push_back(word);
    } else if (word == "--") {
      after_dashes = true;
    } else {
      std::vector<std::string> flags{"--help", "--version"};
      for (const Option* option : Options()) flags.push_back(option->Flag());
      // A list of arguments in YAML often has "--name value" as one item.
      const std::string flag = word.substr(0, word.find_first_of("= :"));
      if (OptionOf(flag) != nullptr) throw Error(flag, "put = between the flag and its value");
      throw Error(absl::StrCat("unknown flag ", flag, "; ", Suggest(flag, flags, kSeeHelp)));
    }
  }
  return words;
}

[[noreturn]] void RefuseWord(const std::string& word, std::span<const std::string> arguments,
                             std::span<const CommandUsage> commands) {
  if (word == "true" || word == "false") {
    throw Error(absl::StrCat("unexpected argument \"", word, "\"; write --NAME=", word));
  }
  std::vector<std::string> names;
  for (const CommandUsage& command : commands) {
    if (!command.name.empty()) names.emplace_back(command.name);
  }
  // It may be the rest of a password that has a space in it.
  if (std::ranges::any_of(arguments, IsSecretFlag)) {
    throw Error("unexpected argument; " + Suggest(word, names, "quote a value that has spaces"));
  }
  throw Error(absl::StrCat("unexpected argument \"", BeforeValue(word), "\"; ",
                           Suggest(word, names, kSeeHelp)));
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
  try {
    app.parse(ForCli11(arguments));
  } catch (const CLI::CallForHelp&) {
    return {.answer = app.help()};
  } catch (const CLI::CallForVersion& call) {
    return {.answer = call.what()};
  } catch (const CLI::ParseError& error) {
    throw Error(absl::StrCat(error.what(), "; ", kSeeHelp));
  }

  CommandLine line{.flags = CollectFlags(app)};
  line.operands = CollectWords(app);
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
    } else if (++i < argv.size()) {
      value = argv[i];
    } else {
      return;
    }
    std::memset(value, 0, std::strlen(value));
  }
}

}  // namespace lagwatch::config
