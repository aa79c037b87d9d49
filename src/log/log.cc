#include "log/log.h"

#include <absl/strings/str_cat.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include "log/fields.h"
#include "log/output.h"
#include "log/repeat_limiter.h"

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

// spdlog's own queue is bounded in lines and not in bytes, and cannot be flushed with a time limit.
class QueueSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  QueueSink(Output& output, std::atomic<std::size_t>& dropped)
      : output_(output), dropped_(dropped) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    if (!output_.Offer({line.data(), line.size()})) ++dropped_;
  }
  void flush_() override {}

  Output& output_;
  std::atomic<std::size_t>& dropped_;
};

struct State {
  spdlog::logger MakeLogger(const char* pattern) {
    spdlog::logger logger("lagwatch", std::make_shared<QueueSink>(output, dropped));
    logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
    return logger;
  }
  spdlog::logger& For(Format wanted) { return wanted == Format::kJson ? json : logfmt; }

  Output& output = *new Output;
  std::atomic<std::size_t> dropped = 0;  // Lines that found no room, and have yet to be told of.
  spdlog::logger logfmt = MakeLogger("time=%Y-%m-%dT%H:%M:%S.%eZ%v");
  spdlog::logger json = MakeLogger(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ"%v})");
  std::atomic<Format> format = Format::kLogfmt;
  std::mutex repeats_mutex;
  RepeatLimiter repeats;
};

// Never destroyed: the client library's threads may log while the program exits.
State& TheState() {
  static auto* const kState = new State;
  return *kState;
}

Line MakeLine(Level level, std::string_view message, Fields fields) {
  const Format format = TheState().format;
  const char* level_name = NameOf(level).text;
  return {.level = level,
          .format = format,
          .text = Encode({{"level", level_name}, {"msg", std::string(message)}}, format) +
                  Encode(fields, format)};
}

// Whatever the level, as the lost lines may have been errors.
void TellOfDroppedLines() {
  State& state = TheState();
  if (state.dropped == 0 || state.output.IsFull()) return;
  const std::size_t count = state.dropped.exchange(0);
  if (count == 0) return;
  const Line line = MakeLine(Level::kWarn, "standard error was not read, so lines were dropped",
                             {{"lines", std::to_string(count)}});
  state.For(line.format).critical(line.text);
}

void Write(const Line& line, Fields more = {}) {
  TellOfDroppedLines();
  TheState().For(line.format).log(NameOf(line.level).spdlog, line.text + Encode(more, line.format));
}

void WriteRepeats(Instant now) {
  State& state = TheState();
  const std::scoped_lock lock(state.repeats_mutex);
  for (const auto& [line, count, identical] : state.repeats.TakeDue(now)) {
    Write(line, {{identical ? "repeated" : "similar", std::to_string(count)}});
  }
}

void Log(Level level, std::string_view message, Fields fields) {
  State& state = TheState();
  if (!state.logfmt.should_log(NameOf(level).spdlog)) return;
  const Line line = MakeLine(level, message, fields);
  if (level < Level::kWarn) {
    Write(line);
    return;
  }

  const Instant now = SteadyNow();
  WriteRepeats(now);
  const std::scoped_lock lock(state.repeats_mutex);
  switch (state.repeats.Admit(message, line, now)) {
    case RepeatLimiter::Verdict::kWrite:
      Write(line);
      return;
    case RepeatLimiter::Verdict::kWriteLast:
      Write(line, {{"note", "more lines like this will be counted, not shown"}});
      return;
    case RepeatLimiter::Verdict::kHold:
      return;
  }
}

}  // namespace

void Configure(Level level, Format format) {
  State& state = TheState();
  state.logfmt.set_level(NameOf(level).spdlog);
  state.json.set_level(NameOf(level).spdlog);
  state.format = format;
  state.output.Start();  // Now, as the first line may be about a shortage of threads.
}

bool DebugEnabled() { return TheState().logfmt.should_log(spdlog::level::debug); }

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
  WriteRepeats(SteadyNow() + RepeatLimiter::kPeriod);
  state.output.Drain();
  if (state.dropped == 0) return;
  TellOfDroppedLines();
  state.output.Drain();
}

}  // namespace lagwatch::log
