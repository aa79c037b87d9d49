#include "log/log.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include "log/fields.h"
#include "log/folder.h"
#include "log/output.h"

namespace lagwatch::log {
namespace {

constexpr std::array kLevelNames{"debug", "info", "warn", "error"};

struct State {
  Output& output = *new Output;
  std::atomic<Level> level = Level::kInfo;
  std::atomic<Format> format = Format::kLogfmt;
  std::atomic<std::size_t> dropped = 0;  // Lines that found no room, and have yet to be told of.
  std::mutex folder_mutex;
  Folder folder;
};

// Never destroyed: the client library's threads may log while the program exits.
State& TheState() {
  static auto* const kState = new State;
  return *kState;
}

Line MakeLine(Level level, std::string_view message, Fields fields) {
  const Format format = TheState().format;
  const char* level_name = kLevelNames.at(std::to_underlying(level));
  return {.level = level,
          .format = format,
          .text = Encode({{"level", level_name}, {"msg", std::string(message)}}, format) +
                  Encode(fields, format)};
}

// The whole line, with the present time.
std::string Finish(const Line& line, Fields more = {}) {
  const std::string time =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  const std::string rest = line.text + Encode(more, line.format);
  if (line.format == Format::kJson) return absl::StrCat(R"({"time":")", time, "\"", rest, "}\n");
  return absl::StrCat("time=", time, rest, "\n");
}

// Whatever the level, as the lost lines may have been errors.
void TellOfDroppedLines() {
  State& state = TheState();
  const std::size_t count = state.dropped.exchange(0);
  if (count == 0) return;
  const Line line = MakeLine(Level::kWarn, "standard error was not read, so lines were dropped",
                             {{"lines", std::to_string(count)}});
  if (!state.output.Offer(Finish(line))) state.dropped += count;
}

void Write(const Line& line, Fields more = {}) {
  State& state = TheState();
  if (line.level < state.level) return;
  TellOfDroppedLines();
  if (!state.output.Offer(Finish(line, more))) ++state.dropped;
}

void WriteRepeats(Instant now) {
  State& state = TheState();
  const std::scoped_lock lock(state.folder_mutex);
  for (const auto& [line, count, identical] : state.folder.TakeDue(now)) {
    Write(line, {{identical ? "repeated" : "similar", std::to_string(count)}});
  }
}

void Log(Level level, std::string_view message, Fields fields) {
  State& state = TheState();
  if (level < state.level) return;
  const Line line = MakeLine(level, message, fields);
  if (level < Level::kWarn) return Write(line);

  const Instant now = SteadyNow();
  WriteRepeats(now);
  const std::scoped_lock lock(state.folder_mutex);
  switch (state.folder.Admit(message, line, now)) {
    case Folder::Verdict::kWrite:
      return Write(line);
    case Folder::Verdict::kWriteLast:
      return Write(line, {{"note", "more lines like this will be counted, not shown"}});
    case Folder::Verdict::kHold:
      return;
  }
}

}  // namespace

void Configure(Level level, Format format) {
  State& state = TheState();
  state.level = level;
  state.format = format;
  state.output.Start();  // Now, as the first line may be about a shortage of threads.
}

bool DebugEnabled() { return TheState().level == Level::kDebug; }

void Debug(std::string_view message, Fields fields) { Log(Level::kDebug, message, fields); }
void Info(std::string_view message, Fields fields) { Log(Level::kInfo, message, fields); }
void Warn(std::string_view message, Fields fields) { Log(Level::kWarn, message, fields); }
void Error(std::string_view message, Fields fields) { Log(Level::kError, message, fields); }

void Print(std::string_view text) {
  Output& output = TheState().output;
  output.Force(absl::StrCat(text, "\n"));
  output.Drain();
}

void WriteDueRepeats() {
  TellOfDroppedLines();
  WriteRepeats(SteadyNow());
}

void Flush() {
  State& state = TheState();
  WriteRepeats(SteadyNow() + Folder::kPeriod);
  state.output.Drain();
  if (state.dropped == 0) return;
  TellOfDroppedLines();
  state.output.Drain();
}

}  // namespace lagwatch::log
