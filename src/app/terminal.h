// What the commands that people run by hand need of standard output and standard error.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "config/configuration.h"

namespace lagwatch::app {

// Only on a terminal, and not where NO_COLOR is set.
bool UseColour();
// None if standard output is no terminal.
std::optional<std::size_t> TerminalHeight();

// Prints "lagwatch: `message`" to standard error. It is escaped, so it may hold untrusted text.
void PrintError(std::string_view message);

// These commands explain faults in their own words. So this limits the log to errors, unless the
// level is debug.
void QuietenLog(const config::Process& process);

// Ends the process once its output is written, without waiting for any connection to close.
[[noreturn]] void ExitNow(int status);

// While it lives, and once that is long enough to notice, a line on the terminal shows that work
// is going on.
class Progress {
 public:
  Progress();

  // Safe from any thread.
  void CountLookUps(std::size_t more) { look_ups_ += more; }

 private:
  void Show(const std::stop_token& stop);

  std::atomic<std::size_t> look_ups_ = 0;
  std::jthread thread_;
};

}  // namespace lagwatch::app
