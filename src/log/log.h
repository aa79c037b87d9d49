// Structured logging to standard error. Every function may be called from any thread.
//
// A message is fixed text. Whatever varies goes in fields, above all untrusted text such as a
// group's name. Warnings and errors that repeat (same message and fields) are folded into an
// occasional line with a count, so callers may report a lasting fault at every poll.
//
// Logging never waits for standard error. While that is not read, 1 MiB of lines is kept; further
// ones are dropped, and their number is logged once there is room.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace lagwatch::log {

enum class Level : std::uint8_t { kDebug, kInfo, kWarn, kError };
enum class Format : std::uint8_t { kLogfmt, kJson };

// A field with an empty value is left out.
struct Field {
  std::string_view key;
  std::string value;
};
using Fields = std::initializer_list<Field>;

// Until this is called, lines at kInfo and above are written as logfmt.
void Configure(Level level, Format format);

// For callers whose fields are costly to build.
bool DebugEnabled();

void Debug(std::string_view message, Fields fields = {});
void Info(std::string_view message, Fields fields = {});
void Warn(std::string_view message, Fields fields = {});
void Error(std::string_view message, Fields fields = {});

// Writes `text` as a line of its own, after all that has been logged, and waits as Flush does. It
// is neither encoded, folded nor dropped.
void Print(std::string_view text);

// Writes the counts of folded lines whose period has ended. Calling it every so often reports the
// last repeats of a fault that has gone away.
void WriteDueRepeats();
// Writes every line and count that is still held. Call it before the program exits. It gives up
// when standard error takes nothing for a quarter of a second.
void Flush();

}  // namespace lagwatch::log
