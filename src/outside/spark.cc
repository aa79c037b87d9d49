#include "outside/spark.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

#include "config/text_file.h"
#include "outside/json_formats.h"

namespace lagwatch::outside {
namespace {

namespace fs = std::filesystem;
using enum Problem::Kind;

constexpr std::size_t kMaxEntries = 1'000'000;  // Spark keeps 100 batches by default.
constexpr int kAttempts = 3;

Result<std::int64_t> NewestBatch(const fs::path& checkpoint) {
  const fs::path commits = checkpoint / "commits";
  std::int64_t newest = -1;
  std::size_t entries = 0;
  std::error_code error;
  for (fs::directory_iterator entry(commits, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    ++entries;
    if (entries > kMaxEntries) {
      return Fail(kUnreadable,
                  absl::StrCat(commits.string(), " has more than ", kMaxEntries, " files"));
    }
    if (std::int64_t batch = 0; absl::SimpleAtoi(entry->path().filename().string(), &batch))
      newest = std::max(newest, batch);
  }
  if (error) {
    return Fail(kUnreadable,
                absl::StrCat(commits.string(), " cannot be listed: ", error.message(),
                             "; name the query's checkpointLocation, as it is mounted here"));
  }
  if (newest < 0) return Fail(kNotStarted, "the query has not finished a batch yet");
  return newest;
}

// A version, a line of settings, then a line for each source, which v2 begins with "NAME:".
Result<Position> ParseBatch(const std::string& path, std::string_view text) {
  const auto refuse = [&](const auto&... what) {
    return Fail(kMalformed, absl::StrCat(path, " ", what...));
  };
  const std::vector<std::string_view> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n');
  const std::string_view version = absl::StripAsciiWhitespace(lines.front());
  if (version != "v1" && version != "v2") return refuse("does not begin with v1 or v2");
  if (lines.size() < 3) return refuse("is cut short");

  Offsets offsets;
  bool reads_kafka = false;
  for (std::size_t index = 2; index < lines.size(); ++index) {
    std::string_view line = absl::StripAsciiWhitespace(lines[index]);
    if (version == "v2") line.remove_prefix(line.find(':') + 1);
    if (line == "-") continue;  // The source has had no data.
    const Parsed parsed = AddSparkOffsets(line, offsets);
    if (parsed == Parsed::kNotJson) return refuse("is corrupt: line ", index + 1, " is not JSON");
    reads_kafka |= parsed == Parsed::kAdded;
  }
  if (!reads_kafka) return refuse("has no offsets of a Kafka source");
  return Position{.commits = offsets.Sorted()};
}

Result<Position> ReadBatch(const fs::path& checkpoint, std::int64_t batch) {
  const std::string path = checkpoint / "offsets" / std::to_string(batch);
  const auto text = config::ReadTextFile(path);
  if (!text) return Fail(kUnreadable, text.error());
  return ParseBatch(path, *text);
}

}  // namespace

Result<Position> ReadSparkCheckpoint(const std::string& directory) {
  // A listing can miss files that come and go, and Spark may purge a batch that was just listed.
  Result<Position> position;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    position = NewestBatch(directory).and_then(
        [&](std::int64_t batch) { return ReadBatch(directory, batch); });
    if (position || position.error().kind == kMalformed) break;
  }
  return position;
}

}  // namespace lagwatch::outside
