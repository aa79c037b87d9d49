#include "log/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "log/fields.h"
#include "log/folder.h"

namespace lagwatch::log {
namespace {

struct LevelName {
  spdlog::level::level_enum spdlog;
  const char* text;
};
constexpr std::array<LevelName, 4> kLevels{{{spdlog::level::debug, "debug"},
                                            {spdlog::level::info, "info"},
                                            {spdlog::level::warn, "warn"},
                                            {spdlog::level::err, "error"}}};

const LevelName& NameOf(Level level) { return kLevels.at(std::to_underlying(level)); }

spdlog::logger MakeLogger(const char* pattern) {
  spdlog::logger logger("lagwatch", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
  return logger;
}

struct State {
  spdlog::logger logfmt = MakeLogger("time=%Y-%m-%dT%H:%M:%S.%eZ%v");
  spdlog::logger json = MakeLogger(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ"%v})");
  std::atomic<Format> format = Format::kLogfmt;
  std::mutex folder_mutex;
  Folder folder;

  spdlog::logger& For(Format wanted) { return wanted == Format::kJson ? json : logfmt; }
};

// Never destroyed: the client library's threads may log while the program exits.
State& TheState() {
  static auto* const kState = new State;
  return *kState;
}

void Write(const Line& line, Fields more = {}) {
  TheState().For(line.format).log(NameOf(line.level).spdlog, line.text + Encode(more, line.format));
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
  const Format format = state.format;
  if (!state.For(format).should_log(NameOf(level).spdlog)) return;
  const Line line{
      .level = level,
      .format = format,
      .text = Encode({{"level", NameOf(level).text}, {"msg", std::string(message)}}, format) +
              Encode(fields, format)};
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
  state.logfmt.set_level(NameOf(level).spdlog);
  state.json.set_level(NameOf(level).spdlog);
  state.format = format;
}

bool DebugEnabled() { return TheState().logfmt.should_log(spdlog::level::debug); }

void Debug(std::string_view message, Fields fields) { Log(Level::kDebug, message, fields); }
void Info(std::string_view message, Fields fields) { Log(Level::kInfo, message, fields); }
void Warn(std::string_view message, Fields fields) { Log(Level::kWarn, message, fields); }
void Error(std::string_view message, Fields fields) { Log(Level::kError, message, fields); }

void WriteDueRepeats() { WriteRepeats(SteadyNow()); }
void Flush() { WriteRepeats(SteadyNow() + Folder::kPeriod); }

}  // namespace lagwatch::log
