#include "log/log.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "log/fields.h"
#include "log/output.h"
#include "log/repeat_limiter.h"
#include "model/text.h"

namespace lagwatch::log {
namespace {

using namespace std::chrono_literals;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using Verdict = RepeatLimiter::Verdict;

std::string Logfmt(std::string value) { return Encode({{"k", std::move(value)}}, Format::kLogfmt); }

TEST(Fields, OnlyPlainWordsGoUnquoted) {
  EXPECT_EQ(Logfmt("kafka-1:9092"), " k=kafka-1:9092");
  EXPECT_EQ(Logfmt("two words"), R"( k="two words")");
  EXPECT_EQ(Logfmt("level=error"), R"( k="level=error")");
  EXPECT_EQ(Logfmt(R"(a"b\c)"), R"( k="a\"b\\c")");
  EXPECT_EQ(Logfmt("заказы"), R"( k="заказы")");
  EXPECT_EQ(Logfmt(""), "");
}

TEST(Fields, NothingReachesTheTerminalAsAControl) {
  EXPECT_EQ(Logfmt("a\r\nb"), R"( k="a\r\nb")");
  EXPECT_EQ(Logfmt("\x1b[2J\x7f"), R"( k="\u001b[2J\u007f")");
  EXPECT_EQ(Logfmt("\xc2\x9b"), " k=\"\\u009b\"");
  EXPECT_EQ(Logfmt("\xe2\x80\xa8"), " k=\"\\u2028\"");
  EXPECT_EQ(Logfmt(std::string("a\0b", 3)), R"( k="a\u0000b")");
  EXPECT_EQ(Logfmt("\xff\xfe"), R"( k="\\xff\\xfe")");
}

TEST(Fields, LongValueIsCutBetweenCharacters) {
  std::string value = "x";
  while (value.size() < 3 * kMaxValueBytes) value += "é";
  const std::string line = Logfmt(value);
  EXPECT_THAT(line, EndsWith("é...\""));
  EXPECT_LT(line.size(), kMaxValueBytes + 10);
  EXPECT_EQ(ValidText(line), line);
}

TEST(Fields, AnyBytesGiveValidTextOnOneLine) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(1 + (random() % 6), 0);
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    for (const std::string& text :
         {Logfmt(bytes), Encode({{"k", bytes}}, Format::kJson), Printable(bytes)}) {
      ASSERT_EQ(ValidText(text), text);
      ASSERT_TRUE(std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }));
    }
  }
}

TEST(Fields, PrintableLeavesVisibleTextAlone) {
  EXPECT_EQ(Printable(R"(заказы "^\d+$")"), R"(заказы "^\d+$")");
  EXPECT_EQ(Printable("a\x1b[0m\n"), R"(a\x1b[0m\n)");
}

constexpr Instant kStart{1h};

Line Numbered(std::size_t number) { return {.text = std::to_string(number)}; }

TEST(RepeatLimiter, LastingFaultGetsOneCountPerPeriod) {
  RepeatLimiter repeats;
  EXPECT_EQ(repeats.Admit("down", Numbered(1), kStart), Verdict::kWrite);
  std::vector<std::size_t> counts;
  for (Instant now = kStart + 10s; now <= kStart + 15min; now += 10s) {
    ASSERT_EQ(repeats.Admit("down", Numbered(1), now), Verdict::kHold);
    for (const auto& summary : repeats.TakeDue(now)) counts.push_back(summary.count);
  }
  EXPECT_THAT(counts, ::testing::ElementsAre(30, 30, 30));
}

TEST(RepeatLimiter, FaultThatReturnsAfterAQuietPeriodIsWrittenAgain) {
  RepeatLimiter repeats;
  repeats.Admit("down", Numbered(1), kStart);
  EXPECT_THAT(repeats.TakeDue(kStart + 5min), IsEmpty());
  EXPECT_EQ(repeats.Admit("down", Numbered(1), kStart + 6min), Verdict::kWrite);
}

TEST(RepeatLimiter, FloodOfOneMessageIsCountedAndHidesNoOther) {
  RepeatLimiter repeats;
  std::vector<Verdict> verdicts;
  verdicts.reserve(10'000);
  for (std::size_t group = 0; group < 10'000; ++group) {
    verdicts.push_back(repeats.Admit("denied", Numbered(group), kStart));
  }
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::kWrite), RepeatLimiter::kMaxLinesPerMessage - 1);
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::kWriteLast), 1);
  EXPECT_EQ(repeats.Admit("down", Numbered(0), kStart), Verdict::kWrite);

  const auto due = repeats.TakeDue(kStart + 5min);
  ASSERT_EQ(due.size(), 1U);
  EXPECT_EQ(due[0].count, 10'000 - RepeatLimiter::kMaxLinesPerMessage);
  EXPECT_FALSE(due[0].identical);
  EXPECT_EQ(due[0].line, Numbered(9'999));
}

TEST(RepeatLimiter, FloodOfDifferentMessagesIsBoundedToo) {
  RepeatLimiter repeats;
  std::size_t remembered = 0;
  for (std::size_t i = 0; i < 10'000; ++i) {
    if (repeats.Admit(std::to_string(i), Numbered(i), kStart) != Verdict::kHold) ++remembered;
  }
  EXPECT_EQ(remembered, RepeatLimiter::kMaxMessages + RepeatLimiter::kMaxLinesPerMessage);
}

TEST(RepeatLimiter, EveryLineIsWrittenOrCounted) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  RepeatLimiter repeats;
  std::size_t accounted = 0;
  Instant now = kStart;
  for (int i = 0; i < 20'000; ++i) {
    now += Duration(random() % 400);
    for (const auto& summary : repeats.TakeDue(now)) accounted += summary.count;
    const std::string message = std::to_string(random() % 3);
    if (repeats.Admit(message, Numbered(random() % 500), now) != Verdict::kHold) ++accounted;
  }
  for (const auto& summary : repeats.TakeDue(now + RepeatLimiter::kPeriod))
    accounted += summary.count;
  EXPECT_EQ(accounted, 20'000U);
}

std::string Captured(Level level, Format format, const std::function<void()>& action) {
  Configure(level, format);
  ::testing::internal::CaptureStderr();
  action();
  Flush();
  return ::testing::internal::GetCapturedStderr();
}

TEST(Log, WritesLogfmt) {
  EXPECT_THAT(
      Captured(Level::kInfo, Format::kLogfmt, [] { Info("poll ended", {{"group", "{} %v"}}); }),
      MatchesRegex(R"(time=[0-9-]{10}T[0-9:.]{12}Z level=info msg="poll ended" group="\{\} %v".)"));
}

TEST(Log, WritesJson) {
  EXPECT_THAT(
      Captured(Level::kInfo, Format::kJson, [] { Error("failed", {{"id", "2"}, {"none", ""}}); }),
      MatchesRegex(R"(\{"time":"[^"]+Z","level":"error","msg":"failed","id":"2"\}.)"));
}

TEST(Log, DropsLinesBelowTheLevel) {
  const auto write = [] {
    Debug("detail");
    Info("news");
  };
  EXPECT_EQ(Captured(Level::kWarn, Format::kLogfmt, write), "");
  EXPECT_FALSE(DebugEnabled());
  EXPECT_THAT(Captured(Level::kDebug, Format::kLogfmt, write), HasSubstr("level=debug msg=detail"));
  EXPECT_TRUE(DebugEnabled());
}

TEST(Log, FoldsRepeatsFromAllThreads) {
  const std::string text = Captured(Level::kInfo, Format::kLogfmt, [] {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int i = 0; i < 250; ++i) Warn("unreachable", {{"broker", "2"}});
      });
    }
  });
  EXPECT_EQ(std::ranges::count(text, '\n'), 2);
  EXPECT_THAT(text, HasSubstr(" level=warn msg=unreachable broker=2\n"));
  EXPECT_THAT(text, EndsWith(" level=warn msg=unreachable broker=2 repeated=999\n"));
}

TEST(Log, PrintsPlainTextAfterWhatWasLogged) {
  const std::string text = Captured(Level::kInfo, Format::kLogfmt, [] {
    for (int i = 0; i < 1000; ++i) Info("busy");
    Print("lagwatch: done");
  });
  EXPECT_EQ(std::ranges::count(text, '\n'), 1001);
  EXPECT_THAT(text, EndsWith("msg=busy\nlagwatch: done\n"));
}

// Runs `unread` while standard error is a pipe that nobody reads. Returns all that comes out later.
std::string ThroughAFullPipe(const std::function<void()>& unread) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  const int original = dup(STDERR_FILENO);
  dup2(ends[1], STDERR_FILENO);
  close(ends[1]);
  unread();

  std::string text;
  std::jthread reader([&] {
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = read(ends[0], block.data(), block.size())) > 0;)
      text.append(block.data(), count);
  });
  Flush();
  dup2(original, STDERR_FILENO);
  close(original);
  reader.join();
  close(ends[0]);
  return text;
}

TEST(Log, FullPipeBlocksNobodyAndEveryLineIsWrittenOrCounted) {
  constexpr std::size_t kLines = 5000;
  Configure(Level::kInfo, Format::kLogfmt);
  const std::string text = ThroughAFullPipe([] {
    for (std::size_t i = 0; i < kLines; ++i) Info("chatter", {{"text", std::string(1000, 'x')}});
    Flush();
  });
  std::size_t written = 0;
  std::size_t dropped = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.contains("msg=chatter")) ++written;
    if (line.contains("lines were dropped"))
      dropped += std::stoul(line.substr(line.rfind('=') + 1));
  }
  EXPECT_EQ(written + dropped, kLines);
  EXPECT_LT(text.size(), 3 * Output::kMaxQueuedBytes);
}

}  // namespace
}  // namespace lagwatch::log
