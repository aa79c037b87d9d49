// The program's commands. A new one is a function here and a row in commands.cc.
#pragma once

#include <span>

#include "config/command_line.h"

namespace lagwatch::app {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadUsage = 2;

// Runs the command that `argv` names, and returns the exit status. Errors are printed, not thrown.
// For main's thread.
int Run(std::span<char* const> argv);

// Each returns the exit status. A config::Error that it throws gives kExitBadUsage, and any other
// exception kExitFailed.
int Serve(const config::CommandLine& line);
int Describe(const config::CommandLine& line);
int Doctor(const config::CommandLine& line);
int CheckConfig(const config::CommandLine& line);

}  // namespace lagwatch::app
