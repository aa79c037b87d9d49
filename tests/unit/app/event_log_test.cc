#include "app/serve/event_log.h"

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "log/log.h"

namespace lagwatch::app {
namespace {

using namespace std::chrono_literals;

// Every group has rebalanced `polls` times, and the last has stopped.
Report Storm(int polls) {
  Report report{.taken = {.steady = Instant(polls * 10s)}};
  for (int group = 1000; group < 1500; ++group)
    report.groups.push_back({.name = std::to_string(group), .rebalances = polls});
  report.groups.push_back(
      {.name = "billing", .status = polls > 0 ? Status::kStopped : Status::kOk});
  return report;
}

TEST(EventLog, StormOfRebalancesIsBoundedAndCrowdsOutNothingElse) {
  log::Configure(log::Level::kInfo, log::Format::kLogfmt);
  log::Flush();
  testing::internal::CaptureStderr();
  EventLog events("shop");
  std::shared_ptr<const Report> last;
  for (int polls = 0; polls <= 6; ++polls) last = events.Record(Storm(polls));
  log::Flush();
  const std::vector<std::string> lines =
      absl::StrSplit(testing::internal::GetCapturedStderr(), '\n');

  using testing::Contains;
  using testing::HasSubstr;
  EXPECT_THAT(lines, Contains(HasSubstr("kind=rebalance")).Times(2 * EventLog::kLinesOfEachClass));
  EXPECT_THAT(lines, Contains(HasSubstr("cluster=shop kind=status group=billing")).Times(1));
  EXPECT_THAT(lines, Contains(HasSubstr("left_out=2400")));
  ASSERT_EQ(last->events->size(), EventLog::kKeptOfEachClass + 1);
  EXPECT_EQ(last->events->front()->text, "went from ok to stopped");
  EXPECT_EQ(last->events->back()->group, "1499");
}

}  // namespace
}  // namespace lagwatch::app
