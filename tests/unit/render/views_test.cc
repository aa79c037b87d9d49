// The history, the JSON API and the tables of `describe`.
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>

#include "render/api.h"
#include "render/description.h"
#include "render/history.h"
#include "render/summary.h"
#include "render/text_table.h"

namespace lagwatch::render {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;
using Names = std::vector<std::string>;

Moment At(Duration time) { return {Instant(time), WallTime(1'800'000'000s + time)}; }

GroupReport Live(std::string name, OffsetCount lag, Status status = Status::kOk,
                 double seconds = 1) {
  TopicLag topic{
      .topic = "orders",
      .partitions = {{.committed = Offset{5}, .lag = lag, .seconds = static_cast<float>(seconds)}},
      .lag_sum = lag,
      .seconds = seconds,
      .produce_rate = 3.0,
      .consume_rate = 2.0};
  return {.name = std::move(name),
          .state = GroupState::kStable,
          .status = status,
          .topics = {topic},
          .lag_sum = lag,
          .seconds = seconds};
}

std::shared_ptr<Report> ReportOf(std::vector<GroupReport> groups, Duration time = 0s) {
  std::ranges::sort(groups, {}, &GroupReport::name);
  return std::make_shared<Report>(
      Report{.taken = At(time), .up = true, .groups = std::move(groups)});
}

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

ClusterView View(std::string name, std::shared_ptr<const Report> report) {
  auto history = std::make_shared<History>();
  if (report) history->Append(report);
  return {std::move(name), 10s, std::move(report), std::move(history)};
}

class Api : public testing::Test {
 protected:
  Json Get(const std::string& path, const Query& query = {}, int status = 200) {
    const ApiAnswer answer = AnswerApi("/api/v1/" + path, query, clusters, At(4s));
    EXPECT_EQ(answer.status, status) << answer.json;
    return Json::parse(answer.json);
  }

  Names Listed(const Query& query) {
    const Json answer = Get("groups", query);
    Names names;
    for (const Json& group : answer.at("groups")) names.push_back(group.at("name"));
    return names;
  }

  std::vector<ClusterView> clusters{View("eu", ReportOf({Live("fine", 900),
                                                         Live("dead", 5, Status::kStopped, 60),
                                                         Live("Deader", 4, Status::kStopped, 7200),
                                                         {.name = "unread"}}))};
};

TEST_F(Api, ListsWorstFirstAndSortsOnRequest) {
  EXPECT_EQ(Listed({}), Names({"Deader", "dead", "unread", "fine"}));
  EXPECT_EQ(Listed({{"sort", "lag"}}), Names({"fine", "dead", "Deader", "unread"}));
  EXPECT_EQ(Listed({{"sort", "name"}, {"reverse", "true"}}),
            Names({"unread", "fine", "dead", "Deader"}));
}

TEST_F(Api, FiltersByWordsAndStatusAndCountsBeforeTheStatus) {
  EXPECT_EQ(Listed({{"search", "DEAD"}}), Names({"Deader", "dead"}));
  EXPECT_EQ(Listed({{"status", "ok,unknown"}}), Names({"unread", "fine"}));
  const Json answer = Get("groups", {{"search", "order"}, {"status", "ok"}});
  EXPECT_EQ(answer.at("total"), 1);
  EXPECT_EQ(answer.at("statuses"), Json::parse(R"({"stopped": 2, "ok": 1})"));
}

TEST_F(Api, PagesCoverEveryGroupOnceWhateverTheTies) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  std::vector<GroupReport> groups;
  groups.reserve(60);
  for (int i = 0; i < 60; ++i) groups.push_back(Live(std::to_string(i), random() % 2 == 0 ? 1 : 2));
  clusters = {View("", ReportOf(groups))};
  Names paged;
  for (int offset = 0; offset < 80; offset += 7)
    paged.append_range(Listed({{"offset", std::to_string(offset)}, {"limit", "7"}}));
  EXPECT_EQ(paged.size(), 60);
  EXPECT_EQ(paged, Listed({}));
}

TEST_F(Api, UnknownIsNullAndALowerBoundSaysSo) {
  const Json unread = Get("group", {{"name", "unread"}});
  for (const char* key : {"lag", "lag_seconds", "consume_rate", "member_count", "members"})
    EXPECT_TRUE(unread.at(key).is_null()) << key;
  EXPECT_TRUE(unread.at("history").at("lag").at(0).is_null());

  GroupReport old = Live("old", 9);
  old.topics[0].uncertainty_seconds = std::numeric_limits<double>::infinity();
  clusters = {View("", ReportOf({old}))};
  const Json bounded = Get("group", {{"name", "old"}});
  EXPECT_EQ(bounded.at("lag_seconds_is_lower_bound"), true);
  EXPECT_TRUE(bounded.at("history").at("lag_seconds").at(0).is_null());
  EXPECT_TRUE(bounded.at("topics").at(0).at("lag_uncertainty_seconds").is_null());
}

TEST_F(Api, RefusesWithACodeAndTheFix) {
  const std::vector<std::tuple<std::string, Query, int, std::string>> cases{
      {"groups", {{"limit", "1001"}}, 400, "0 to 1000"},
      {"groups", {{"offset", "-1"}}, 400, "whole number"},
      {"groups", {{"sort", "size"}}, 400, "lag_seconds"},
      {"groups", {{"status", "bad"}}, 400, "data_loss"},
      {"groups", {{"serach", "x"}}, 400, "search"},
      {"groups", {{"search", "x"}, {"search", "y"}}, 400, "once"},
      {"groups", {{"cluster", "mars"}}, 404, "unknown_cluster"},
      {"clusters", {{"x", "y"}}, 400, "no parameters"},
      {"group", {}, 400, "name or id"},
      {"group", {{"name", "\xff"}}, 404, "unknown_group"},
      {"topics", {}, 404, "/api/v1/groups"}};
  for (const auto& [path, query, status, words] : cases)
    EXPECT_TRUE(Get(path, query, status).at("error").dump().contains(words)) << words;
}

TEST_F(Api, DoesNotCallAGroupUnknownWhileItCannotLook) {
  clusters.push_back(View("us", nullptr));
  EXPECT_TRUE(Get("clusters").at("clusters").at(1).at("last_poll").is_null());
  EXPECT_EQ(Get("clusters").at("clusters").at(0).at("last_poll").at("age_seconds"), 4);
  Get("groups", {{"cluster", "us"}}, 503);
  Get("group", {{"name", "nobody"}}, 503);
  Get("group", {{"name", "nobody"}, {"cluster", "eu"}}, 404);
  clusters[1] = View("us", std::make_shared<Report>());
  Get("group", {{"name", "nobody"}}, 503);
}

TEST_F(Api, GroupInSeveralClustersNeedsOneNamed) {
  clusters.push_back(View("us", ReportOf({Live("fine", 1)})));
  Get("group", {{"name", "fine"}}, 400);
  EXPECT_EQ(Get("group", {{"name", "fine"}, {"cluster", "us"}}).at("lag"), 1);
  EXPECT_EQ(Get("group", {{"name", "dead"}}).at("cluster"), "eu");
}

TEST(Summary, LagIsWholeOnlyIfEveryPartitionWithRecordsHasOne) {
  Report report{.topics = {{.name = "orders", .partitions = {{}, {{}, Offset{3}, Offset{3}}}}}};
  GroupReport group = Live("a", 0);
  group.topics[0].partitions.push_back({.partition = 1});
  EXPECT_EQ(GapInLag(report, group), std::nullopt);
  report.topics[0].partitions[1].end = Offset{4};
  EXPECT_EQ(GapInLag(report, group), "it has not committed on orders/1");
  for (const Flag flag : {Flag::kUnknown, Flag::kAheadOfLog}) {
    group = Live("a", 0);
    group.topics[0].partitions[0].flags.Set(flag);
    EXPECT_NE(GapInLag(report, group), std::nullopt);
  }
  const auto joining = std::make_shared<const Membership>(Membership{.members = {{.id = "m"}}});
  EXPECT_NE(GapInLag(report, {.status = Status::kOk, .membership = joining}), std::nullopt);
}

TEST(TextTable, AlignsWideLettersAndDisarmsControlCodes) {
  TextTable table({{"NAME"}, {"UNUSED"}, {"N", true}});
  table.Add({{"注文é"}, {}, {"1"}});
  table.Add({{"\x1b[2J\n"}, {}, {"200"}});
  EXPECT_EQ(table.Text(false),
            "NAME         N\n"
            "注文é        1\n"
            "\\x1b[2J\\n  200\n");
}

TEST(Description, ShowsReadableAgesDashesAndReasons) {
  GroupReport dead = Live("dead", 12345, Status::kStopped, 93'784);
  dead.reason = "nobody reads";
  dead.topics[0].uncertainty_seconds = std::numeric_limits<double>::infinity();
  const ClusterView view = View(
      "",
      ReportOf({dead, Live("slow", 7, Status::kOk, 187), {.name = "unread", .reason = "denied"}}));
  std::vector<GroupRow> rows;
  rows.reserve(3);
  for (const GroupReport& group : view.report->groups) rows.push_back({&view, &group});
  EXPECT_EQ(DescriptionText(rows, {}),
            "GROUP    BEHIND    LAG  IN/S  OUT/S  MEMBERS  STATE    STATUS   REASON\n"
            "dead    >=1d02h  12345   3.0    2.0        -  stable   stopped  nobody reads\n"
            "slow      3m07s      7   3.0    2.0        -  stable   ok\n"
            "unread        -      -     -      -        -  unknown  unknown  denied\n");
}

}  // namespace
}  // namespace lagwatch::render
