#include "app/serve/publication.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <string>

namespace lagwatch::app {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr Instant kTaken{1h};
constexpr const char* kLag =
    R"(kafka_consumergroup_lag{consumergroup="billing",topic="orders",partition="0"} 42)";
constexpr const char* kOk = R"(status="ok"} 1)";

// One healthy group, polled with the defaults: an interval of 10s, a time-out of 4s, stale after
// 60s.
class Published : public testing::Test {
 protected:
  Published() {
    TopicLag lag{.topic = "orders",
                 .partitions = {{.committed = Offset{8}, .lag = 42, .seconds = 3, .owner = 0}},
                 .committed_sum = 8,
                 .lag_sum = 42,
                 .lag_max = 42,
                 .seconds = 3,
                 .uncertainty_seconds = 1,
                 .catchup_seconds = 5};
    const Membership members{.state = GroupState::kStable, .members = {{.id = "a"}}};
    report.groups.push_back({.name = "billing",
                             .state = GroupState::kStable,
                             .status = Status::kOk,
                             .membership = std::make_shared<const Membership>(members),
                             .topics = {lag},
                             .lag_sum = 42,
                             .rebalances = 7});
    report.topics.push_back({.name = "orders", .partitions = {{.end = Offset{50}}}});
    settings.metrics.detail = config::Metrics::Detail::kFull;
    publication.Add("");
  }

  void Publish() { publication.Publish(settings, std::make_shared<const Report>(report)); }

  std::string PageAfter(Duration age) {
    std::string page;
    EXPECT_TRUE(publication.Scrape(kTaken + age).WritePlain([&](std::string_view piece) {
      page += piece;
      return true;
    }));
    return page;
  }

  std::shared_ptr<const Report> ReportAfter(Duration age) {
    return publication.Views(kTaken + age).at(0).report;
  }

  config::Cluster settings;
  Report report{.taken = {.steady = kTaken}, .up = true, .brokers = {{.up = true}}};
  Publication publication;
};

TEST_F(Published, NumbersAreFlaggedOnceTheNextPollIsOverdue) {
  Publish();
  EXPECT_THAT(PageAfter(23'999ms), HasSubstr(kOk));
  const std::string page = PageAfter(24s);
  EXPECT_THAT(page, HasSubstr(kLag));
  EXPECT_THAT(page, HasSubstr(R"(reason="unknown"} 1)"));
  EXPECT_THAT(page, HasSubstr(R"(kafka_topic_unknown_partitions{topic="orders"} 1)"));
  EXPECT_THAT(page, HasSubstr(R"(topic="orders"} +Inf)"));
  EXPECT_THAT(page, HasSubstr("\nlagwatch_up 1\n"));
  EXPECT_THAT(page, Not(HasSubstr(kOk)));
  EXPECT_THAT(page, Not(HasSubstr("catchup_seconds{")));
  EXPECT_TRUE(ReportAfter(24s)->groups[0].topics[0].partitions[0].flags.Has(Flag::kUnknown));
}

TEST_F(Published, BadStatusOutlastsAnOverduePoll) {
  report.groups[0].status = Status::kStalled;
  Publish();
  EXPECT_EQ(ReportAfter(24s)->groups[0].status, Status::kStalled);
  EXPECT_EQ(ReportAfter(60s)->groups[0].status, Status::kUnknown);
}

TEST_F(Published, OldNumbersAreWithdrawnUntilTheNextPoll) {
  Publish();
  EXPECT_THAT(PageAfter(59'999ms), HasSubstr(kLag));
  const std::string page = PageAfter(60s);
  for (const char* gone : {"_lag{", "_sum{", "_max{", "_seconds{", "_offset{", "_members{",
                           "_owner_info{", "kafka_brokers ", "lagwatch_broker_up{"}) {
    EXPECT_THAT(page, Not(HasSubstr(gone)));
  }
  EXPECT_THAT(page, HasSubstr("\nlagwatch_up 0\n"));
  EXPECT_THAT(page, HasSubstr(R"(reason="unknown"} 1)"));
  EXPECT_THAT(page, HasSubstr(R"(rebalances_total{consumergroup="billing"} 7)"));
  EXPECT_FALSE(ReportAfter(60s)->up);
  EXPECT_FALSE(ReportAfter(60s)->groups[0].lag_sum);

  report.taken.steady += 61s;
  Publish();
  EXPECT_THAT(PageAfter(61s), HasSubstr(kOk));
  EXPECT_THAT(PageAfter(61s), HasSubstr("\nlagwatch_up 1\n"));
}

TEST_F(Published, ShortStaleAfterStillFlagsBeforeItWithdraws) {
  settings.poll = {.interval = 10s, .stale_after = 10s, .timeout = 8s};
  Publish();
  EXPECT_EQ(ReportAfter(24'999ms)->groups[0].status, Status::kOk);
  EXPECT_EQ(ReportAfter(25s)->groups[0].status, Status::kUnknown);
  EXPECT_TRUE(ReportAfter(29'999ms)->up);
  EXPECT_FALSE(ReportAfter(30s)->up);
}

TEST_F(Published, EachAgedFormIsMadeOnce) {
  Publish();
  EXPECT_EQ(ReportAfter(30s), ReportAfter(40s));
  EXPECT_EQ(ReportAfter(1h), ReportAfter(2h));
}

TEST_F(Published, ThrottlingIsCountedFromZero) {
  EXPECT_THAT(PageAfter(0s), HasSubstr("\nlagwatch_throttled_seconds_total 0\n"));
  report.throttled = 1250ms;
  Publish();
  Publish();
  EXPECT_THAT(PageAfter(0s), HasSubstr("\nlagwatch_throttled_seconds_total 2.5\n"));
}

}  // namespace
}  // namespace lagwatch::app
