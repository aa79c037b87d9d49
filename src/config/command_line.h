// Splits the command line into a command, its operands and its flags, and answers --help.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/assignment.h"

namespace lagwatch::config {

// One command, as --help shows it.
struct CommandUsage {
  std::string_view name;      // Empty for what the program does when no command is named.
  std::string_view operands;  // As --help shows them; empty if it takes none.
  std::string_view summary;
};

struct CommandLine {
  std::optional<std::string> answer;  // To --help or --version: print it, and do nothing else.
  std::string command;
  std::vector<std::string> operands;
  Assignments flags;
};

// `arguments` leaves out the program's name. Throws Error for an unknown flag or command, or a
// missing value. The values themselves are checked later, by Load.
CommandLine ParseCommandLine(std::span<const std::string> arguments,
                             std::span<const CommandUsage> commands, std::string_view version);

// Blanks the values of secret options in main's own argv, which is what the process list shows.
// Copy the arguments first.
void WipeSecrets(std::span<char* const> argv);

}  // namespace lagwatch::config
