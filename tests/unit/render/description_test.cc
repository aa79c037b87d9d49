#include "render/description.h"

#include <gmock/gmock.h>

#include <limits>

#include "made_view.h"
#include "model/unknown_lag.h"
#include "render/text_table.h"

namespace lagwatch::render {
namespace {

using testing::HasSubstr;

TEST(Summary, LagIsWholeOnlyIfEveryPartitionWithRecordsHasOne) {
  Report report{.topics = {{.name = "orders", .partitions = {{}, {{}, Offset{3}, Offset{3}}}}}};
  GroupReport group = Live("a", 0);
  RowsOf(group)->push_back({.partition = 1});
  EXPECT_EQ(GapInLag(report, group), std::nullopt);
  report.topics[0].partitions[1].end = Offset{4};
  EXPECT_EQ(GapInLag(report, group), "it has not committed on orders/1");
  for (const Flag flag : {Flag::kUnknown, Flag::kAheadOfLog}) {
    group = Live("a", 0);
    RowsOf(group)->at(0).flags.Set(flag);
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

std::string Described(const std::shared_ptr<Report>& report, DescriptionStyle style = {}) {
  const ClusterView view = View("", report);
  std::vector<GroupRow> groups;
  groups.reserve(report->groups.size());
  for (const GroupReport& group : report->groups) groups.push_back({&view, &group});
  std::vector<TopicRow> topics;
  topics.reserve(report->topics.size());
  for (const TopicReport& topic : report->topics) topics.push_back(MakeTopicRow(view, topic));
  return DescriptionText(groups, topics, style);
}

TEST(Description, ShowsReadableAgesDashesAndReasons) {
  GroupReport dead = Live("dead", 12345, Status::kStopped, 93'784);
  dead.reason = "nobody reads";
  dead.topics[0].uncertainty_seconds = std::numeric_limits<double>::infinity();
  GroupReport waiting = Live(" ", 7, Status::kOk, 187);
  waiting.state = GroupState::kNotReady;
  EXPECT_EQ(Described(ReportOf({dead, waiting, {.name = "unread", .reason = "denied"}})),
            "GROUP    BEHIND    LAG  IN/S  OUT/S  MEMBERS  STATE      STATUS   REASON\n"
            "\" \"        3m7s      7   3.0    2.0        -  not_ready  ok\n"
            "dead    >=26h3m  12345   3.0    2.0        -  stable     stopped  nobody reads\n"
            "unread        -      -     -      -        -  unknown    unknown  denied\n");
}

TEST(Description, SaysWhyAndWhoAndTellsMembersApart) {
  EXPECT_EQ(
      Described(ReportOf({WithSlowMember()}), {.with_partitions = true, .one_look = true}),
      "GROUP    BEHIND  LAG  MEMBERS  NEEDED  STATE   STATUS\n"
      "billing   1m30s   75        3       3  stable  falling_behind\n"
      "\n"
      "billing: slow_member (orders/2, app on 10.0.4.7)\n"
      "  app reads 12/s; its peers read 95/s\n"
      "\n"
      "GROUP    TOPIC   PARTITION  BEHIND  LAG  COMMITTED  END  CLIENT  INSTANCE  HOST\n"
      "billing  orders          2   1m30s   40         60    -  app     pod-1     /10.0.4.7\n"
      "billing  orders          1   1m20s   30         70    -  app     pod-1     /10.0.4.7\n"
      "billing  orders          0      1s    5         95    -  app     pod-0     /10.0.4.7\n");
}

TEST(Description, NamesABlockingTransactionWithoutItsControlCodes) {
  EXPECT_THAT(Described(ReportOf({Blocked()})),
              HasSubstr("books: open_transaction\n  the transaction at orders/0 offset 5 has been "
                        "open for at least 17m; transactional id tx\\x1b; producer id 42\n"));
}

TEST(Description, FoldsInactiveGroupsAway) {
  const auto report = ReportOf({Live("old", 1, Status::kInactive)});
  EXPECT_EQ(Described(report, {.folds_inactive = true}),
            "1 inactive group is not shown; --all-groups shows all.\n");
  EXPECT_THAT(Described(report), HasSubstr("old"));
}

TEST(Description, ShowsEachTopicsReadersUnreadPartitionsAndSilence) {
  GroupReport group = WithSlowMember();
  RowsOf(group)->at(2).partition = 4;
  const auto report = ReportOf({group});
  report->topics = {Written("orders", 6), Written("quiet", 1)};
  report->topics[0].write_rate = 12.5;
  report->topics[1].last_write = At(-5min).wall;
  report->topics[1].silent = true;
  EXPECT_THAT(
      Described(report),
      testing::StartsWith("TOPIC   PARTITIONS  IN/S  READERS  UNREAD  WRITES\n"
                          "orders           6  12.5        1  2-3,5\n"
                          "quiet            1     -        0  all     silent for 5m\n\nGROUP"));
}

}  // namespace
}  // namespace lagwatch::render
