#include "app/commands.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <exception>
#include <iostream>
#include <string>
#include <system_error>
#include <vector>

#include "app/terminal.h"
#include "config/error.h"
#include "log/log.h"

namespace lagwatch::app {
namespace {

struct Command {
  config::CommandUsage usage;
  int (*run)(const config::CommandLine&);
};

constexpr std::array kCommands{
    Command{{.summary = "Serve metrics."}, Serve},
    Command{{.name = "describe", .operands = "[GROUP...]", .summary = "Print lag, worst first."},
            Describe},
    Command{{.name = "doctor", .summary = "Check addresses, TLS, login and rights."}, Doctor},
    Command{{.name = "check-config", .summary = "Check the settings, without connecting."},
            CheckConfig},
};

void RefuseOthersFlags(const config::CommandLine& line) {
  for (const config::Section& section : config::Sections()) {
    if (section.command.empty() || section.command == line.command) continue;
    for (const config::Option& option : section.options) {
      if (std::ranges::contains(line.flags, &option, &config::Assignment::option))
        throw config::Error(option.Flag(), "only for lagwatch " + std::string(section.command));
    }
  }
}

int Dispatch(const std::vector<std::string>& arguments) {
  std::array<config::CommandUsage, kCommands.size()> usages;
  std::ranges::transform(kCommands, usages.begin(), &Command::usage);
  const config::CommandLine line = config::ParseCommandLine(arguments, usages, LAGWATCH_VERSION);
  if (line.answer) {
    std::cout << *line.answer;
    return kExitDone;
  }
  RefuseOthersFlags(line);
  return std::ranges::find(kCommands, line.command, [](const Command& c) { return c.usage.name; })
      ->run(line);
}

// Each broker takes several descriptors. The soft limit is often 1,024 only for the sake of
// programs that call select(), which lagwatch does not.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int Fail(int status, const std::exception& error) {
  PrintError(error.what());
  return status;
}

}  // namespace

int Run(std::span<char* const> argv) {
  const std::span<char* const> given = argv.empty() ? argv : argv.subspan(1);
  const std::vector<std::string> arguments(given.begin(), given.end());
  config::WipeSecrets(given);
  RaiseDescriptorLimit();
  try {
    const int status = Dispatch(arguments);
    log::Flush();
    return status;
  } catch (const config::Error& error) {
    return Fail(kExitBadUsage, error);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) return Fail(kExitFailed, error);
    PrintError(
        "cannot start a thread; raise the limit on processes (ulimit -u, TasksMax, pids.max)");
    return kExitFailed;
  } catch (const std::exception& error) {
    return Fail(kExitFailed, error);
  }
}

}  // namespace lagwatch::app
