#include "app/terminal.h"

#include <absl/strings/str_cat.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <mutex>
#include <system_error>

#include "app/commands.h"
#include "log/fields.h"
#include "log/log.h"
#include "model/units.h"

namespace lagwatch::app {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool TakesEscapes(int file) { return isatty(file) == 1 && Variable("TERM") != "dumb"; }

}  // namespace

bool UseColour() { return TakesEscapes(STDOUT_FILENO) && Variable("NO_COLOR").empty(); }

std::optional<std::size_t> TerminalHeight() {
  if (!TakesEscapes(STDOUT_FILENO)) return std::nullopt;
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_row > 0 ? size.ws_row : 24;
}

void PrintError(std::string_view message) { log::Print("lagwatch: " + log::Printable(message)); }

void QuietenLog(const config::Process& process) {
  log::Configure(process.log_level == log::Level::kDebug ? log::Level::kDebug : log::Level::kError,
                 process.log_format);
}

void ExitNow(int status) {
  std::cout.flush();
  log::Flush();
  if (std::cout) std::_Exit(status);
  PrintError("cannot write to standard output");
  std::_Exit(kExitFailed);
}

Progress::Progress() {
  if (!TakesEscapes(STDERR_FILENO)) return;
  try {
    thread_ = std::jthread(std::bind_front(&Progress::Show, this));
  } catch (const std::system_error& error) {
    log::Debug("cannot start a thread to show progress", {{"error", error.what()}});
  }
}

void Progress::Show(const std::stop_token& stop) {
  const Instant began = SteadyNow();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  bool shown = false;
  while (!never.wait_for(lock, stop, std::chrono::milliseconds(500),
                         [&] { return stop.stop_requested(); })) {
    const std::size_t look_ups = look_ups_;
    std::cerr << absl::StrCat(
        kClearLine,
        look_ups == 0 ? "Asking Kafka" : absl::StrCat("Dating backlog, ", look_ups, " look-ups"),
        "... ", (SteadyNow() - began) / std::chrono::seconds(1), "s");
    shown = true;
  }
  if (shown) std::cerr << kClearLine;
}

}  // namespace lagwatch::app
