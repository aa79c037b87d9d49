#include "history/history.h"

#include <gtest/gtest.h>

#include "../made_reports.h"
#include "model/report_queries.h"

namespace lagwatch::history {
namespace {

std::vector<float> Lags(const History& history, const Report& report, const std::string& name) {
  std::vector<float> lags;
  for (const HistoryPoint& point : history.Of(report, *FindGroup(report, name)))
    lags.push_back(point.levels.lag.Or(-1));
  return lags;
}

TEST(History, FewGroupsKeepEveryPollOfTheLastHour) {
  History history;
  std::shared_ptr<Report> report;
  for (int poll = 0; poll <= 1000; ++poll)
    history.Append(report = ReportOf({Live("a", poll)}, poll * 10s));
  const auto points = history.Of(*report, report->groups[0]);
  ASSERT_GE(points.size(), 360);
  ASSERT_LE(points.size(), 361);
  for (int poll = 1001 - static_cast<int>(points.size()); const auto& [time, levels] : points) {
    EXPECT_EQ(time, At(poll * 10s).wall);
    EXPECT_EQ(*levels.lag, poll++);
  }
}

TEST(History, FollowsEachGroupAsOthersComeAndGoAndForgetsADeletedOne) {
  History history;
  GroupReport unread = Live("d", 0);
  unread.lag_sum = std::nullopt;
  history.Append(ReportOf({Live("b", 1), Live("d", 10)}, 0s));
  history.Append(ReportOf({Live("a", 7), Live("c", 8), unread}, 10s));
  const auto last = ReportOf({Live("b", 3), Live("c", 9), Live("d", 30)}, 20s);
  history.Append(last);
  EXPECT_EQ(Lags(history, *last, "b"), std::vector<float>({3}));
  EXPECT_EQ(Lags(history, *last, "c"), std::vector<float>({8, 9}));
  EXPECT_EQ(Lags(history, *last, "d"), std::vector<float>({10, -1, 30}));
}

TEST(History, ReaderOfAnOlderReportSeesNothingNewer) {
  History history;
  const auto older = ReportOf({Live("a", 2), Live("gone", 5)}, 10s);
  for (const auto& report : {ReportOf({Live("a", 1)}), older, ReportOf({Live("a", 3)}, 20s)})
    history.Append(report);
  EXPECT_EQ(Lags(history, *older, "a"), std::vector<float>({1, 2}));
  EXPECT_EQ(Lags(history, *older, "gone"), std::vector<float>({5}));
}

std::vector<GroupReport> Crowd(int count, GroupState state) {
  std::vector<GroupReport> groups(count, {.state = state, .lag_sum = 1});
  for (int i = 0; i < count; ++i) groups[i].name = "crowd-" + std::to_string(100'000 + i);
  return groups;
}

TEST(History, StaysWithinItsBoundAsGroupsMultiply) {
  History history;
  std::shared_ptr<Report> report;
  Duration time = 0s;
  for (const int count : {250, 1000, 4000}) {
    report = ReportOf(Crowd(count, GroupState::kStable));
    for (const Duration end = time + 70min; time < end; time += count * 50ms) {
      report->taken = At(time);
      history.Append(report);
      ASSERT_LE(history.Bytes(), History::kMaxSharedBytes + (48 * report->groups.size()));
    }
    EXPECT_GT(history.Bytes(), History::kMaxSharedBytes / 4);
    const auto points = history.Of(*report, report->groups[0]);
    EXPECT_GT(points.back().time - points.front().time, 55min);
  }
}

TEST(History, AbandonedGroupsCostOnlyTheirPlaceAndSpareOneThatJustDied) {
  History history;
  const auto report = ReportOf(Crowd(14'000, GroupState::kEmpty));
  GroupReport& died = report->groups.emplace_back(Live("died", 1));
  died.state = GroupState::kEmpty;
  died.topics[0].last_progress = At(0s).wall;
  for (int poll = 0; poll < 20; ++poll) {
    report->taken = At(poll * 3min);
    history.Append(report);
  }
  EXPECT_EQ(Lags(history, *report, "died").size(), 20);
  EXPECT_LE(history.Bytes(), (48 * report->groups.size()) + 1000);
}

}  // namespace
}  // namespace lagwatch::history
