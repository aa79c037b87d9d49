#include "render/api.h"

#include <gtest/gtest.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "made_view.h"

namespace lagwatch::render {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

std::string TextOf(const ApiAnswer& answer) {
  std::string text;
  answer.write([&](std::string_view piece) {
    text += piece;
    return true;
  });
  return text;
}

// One field of each of `rows`, as JSON text.
std::string Column(const Json& rows, const char* field) {
  Json column = Json::array();
  for (const Json& row : rows) column.push_back(row.at(field));
  return column.dump();
}

class Api : public testing::Test {
 protected:
  Json Get(const std::string& path, const Query& query = {}, int status = 200) {
    const ApiAnswer answer = AnswerApi("/api/v1/" + path, query, clusters, At(4s));
    const std::string text = TextOf(answer);
    EXPECT_EQ(answer.status, status) << text;
    EXPECT_EQ(answer.size, text.size());
    return Json::parse(text);
  }

  void Show(GroupReport group) { clusters = {View("", ReportOf({std::move(group)}))}; }

  Names Groups(const Query& query) {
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
  EXPECT_EQ(Groups({}), Names({"Deader", "dead", "unread", "fine"}));
  EXPECT_EQ(Groups({{"sort", "lag"}}), Names({"fine", "dead", "Deader", "unread"}));
  EXPECT_EQ(Groups({{"sort", "name"}, {"reverse", "true"}}),
            Names({"unread", "fine", "Deader", "dead"}));
}

TEST_F(Api, FiltersByWordsAndStatusAndCountsBeforeTheStatus) {
  EXPECT_EQ(Groups({{"search", "DEAD"}}), Names({"Deader", "dead"}));
  EXPECT_EQ(Groups({{"status", "ok,unknown"}}), Names({"unread", "fine"}));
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
    paged.append_range(Groups({{"offset", std::to_string(offset)}, {"limit", "7"}}));
  EXPECT_EQ(paged.size(), 60);
  EXPECT_EQ(paged, Groups({}));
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
      {"group", {{"name", "fine"}, {"member_sort", "age"}}, 400, "member_sort: use one of id"},
      {"topic", {}, 400, "the topic's name"},
      {"topic", {{"name", "nowhere"}}, 404, "unknown_topic"},
      {"events", {{"since", "1800000000000"}}, 400, "Unix seconds"},
      {"events", {{"since", "nan"}}, 400, "Unix seconds"},
      {"events", {{"kind", "crash"}}, 400, "rewind"},
      {"brokers", {}, 404, "/api/v1/groups"}};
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

TEST_F(Api, SearchesAsAPersonMeansIt) {
  GroupReport labelled = Live("a b", 1);
  labelled.labels = std::make_shared<const Labels>(Labels{{"team", "money"}});
  clusters = {View("", ReportOf({labelled, Live("other", 1)}))};
  for (const char* words : {" a b ", "team: money", "Team=MON", "money"})
    EXPECT_EQ(Groups({{"search", words}}), Names({"a b"})) << words;
  EXPECT_EQ(Groups({{"search", "owner: money"}}), Names());
  EXPECT_EQ(Groups({{"search", " "}, {"status", "ok, stopped"}}).size(), 2);
}

TEST_F(Api, SortsNamesWhateverTheirCaseAndUnknownsLastEitherWay) {
  EXPECT_EQ(Groups({{"sort", "lag"}, {"reverse", "true"}}),
            Names({"Deader", "dead", "fine", "unread"}));
  clusters = {View("", ReportOf({Live("Zed", 1), Live("w-10", 1), Live("w-9", 1), Live("a", 1)}))};
  EXPECT_EQ(Groups({{"sort", "name"}}), Names({"a", "w-9", "w-10", "Zed"}));
}

// Rebalances three seconds apart, the last of them at time zero.
std::shared_ptr<const std::vector<Rebalance>> Churn(int count) {
  std::vector<Rebalance> rebalances;
  for (int left = count - 1; left >= 0; --left) rebalances.push_back({.time = At(-left * 3s).wall});
  return std::make_shared<const std::vector<Rebalance>>(std::move(rebalances));
}

TEST_F(Api, HealthyGroupsKeepTheirPlacesBehindThoseThatNeedALook) {
  GroupReport churning = Live("churning", 1);
  churning.recent_rebalances = Churn(16);
  const auto report = ReportOf({Live("a", 1, Status::kOk, 1), Live("b", 9, Status::kOk, 5),
                                Live("late", 1, Status::kOk, 600), churning,
                                Live("stuck", 1, Status::kStalled, 2)});
  clusters = {View("", report)};
  EXPECT_EQ(Groups({{"sort", "trouble"}}), Names({"stuck", "churning", "late", "a", "b"}));
  EXPECT_EQ(Get("group", {{"name", "churning"}}).at("recent_rebalances"),
            Json::parse(R"({"count": 16, "seconds": 45, "frequent": true})"));
  report->taken = At(11min);
  EXPECT_EQ(Get("group", {{"name", "churning"}}).at("recent_rebalances").at("frequent"), false);
}

TEST_F(Api, PagesOfABusyGroupHoldEachPartitionOnce) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  GroupReport busy = Live("busy", 1);
  std::set<int> seen;
  for (int offset = 0; offset < 500; offset += 50) {
    RowsOf(busy)->clear();
    for (PartitionId id = 0; id < 500; ++id) {
      const auto lag = static_cast<OffsetCount>(random() % 100);
      RowsOf(busy)->push_back({.lag = lag, .seconds = static_cast<float>(lag), .partition = id});
    }
    Show(busy);
    const Json page = Get("group", {{"name", "busy"},
                                    {"sort", "trouble"},
                                    {"limit", "50"},
                                    {"offset", std::to_string(offset)}});
    for (const Json& row : page.at("partitions")) seen.insert(row.at("partition").get<int>());
  }
  EXPECT_EQ(seen.size(), 500);
}

TEST_F(Api, FindsAPartitionByNumberOwnerOrFlag) {
  GroupReport group = WithSlowMember();
  RowsOf(group)->at(0).flags.Set(Flag::kBehindLog);
  Show(group);
  for (const auto& [words, found] : std::map<std::string, std::string>{{"1", "[1]"},
                                                                       {" orders / 2", "[2]"},
                                                                       {"other/2", "[]"},
                                                                       {"pod-1", "[2,1]"},
                                                                       {"10.0.4.7", "[0,2,1]"},
                                                                       {"behind log", "[0]"}}) {
    const Json answer = Get("group", {{"name", "billing"}, {"search", words}});
    EXPECT_EQ(Column(answer.at("partitions"), "partition"), found) << words;
    EXPECT_EQ(answer.at("partition_matches"), answer.at("partitions").size());
    EXPECT_EQ(answer.at("partition_count"), 3);
  }
}

TEST_F(Api, GivesLagByMemberAndMarksTheCulprit) {
  Show(WithSlowMember());
  const Json group = Get("group", {{"name", "billing"}, {"sort", "trouble"}});
  EXPECT_EQ(group.at("diagnosis"), Json::parse(R"({"cause": "slow_member", "topic": "orders",
      "partition": 2, "client_id": "app", "client_host": "/10.0.4.7",
      "text": "app reads 12/s; its peers read 95/s"})"));
  EXPECT_EQ(Get("groups").at("groups").at(0).at("diagnosis"), group.at("diagnosis"));
  EXPECT_EQ(group.at("consumers_needed"), 3);
  EXPECT_EQ(Column(group.at("members"), "lag"), "[5,70,null]");
  EXPECT_EQ(Column(group.at("members"), "lag_seconds"), "[1.0,90.0,null]");
  EXPECT_EQ(Column(group.at("members"), "culprit"), "[false,true,false]");
  EXPECT_EQ(Column(group.at("partitions"), "partition"), "[2,0,1]");

  const Json some =
      Get("group", {{"name", "billing"}, {"member_sort", "trouble"}, {"member_limit", "2"}});
  EXPECT_EQ(Column(some.at("members"), "instance_id"), R"(["pod-1","pod-2"])");
  EXPECT_EQ(Get("group", {{"name", "billing"}, {"member_search", "4.8"}}).at("member_matches"), 1);
}

TEST_F(Api, ListsTheCulpritsPartitionsFirst) {
  GroupReport group = WithSlowMember();
  group.diagnosis =
      std::make_shared<const Diagnosis>(Diagnosis{.client_id = "spare", .client_host = "10.0.4.8"});
  RowsOf(group)->at(1).owner = 2;
  Show(group);
  EXPECT_EQ(Column(Get("group", {{"name", "billing"}, {"sort", "trouble"}}).at("partitions"),
                   "partition"),
            "[1,0,2]");
}

TEST_F(Api, MembersOfAShareGroupHaveNoLagOfTheirOwn) {
  GroupReport queue = Live("queue", 40);
  queue.protocol = InternedString(kShareProtocol);
  queue.membership = Stable({{.id = "a", .assignments = {{"orders", {0}}}},
                             {.id = "b", .assignments = {{"orders", {0}}}}});
  Show(queue);
  const Json group = Get("group", {{"name", "queue"}});
  EXPECT_EQ(Column(group.at("members"), "lag"), "[null,null]");
  EXPECT_EQ(Column(group.at("members"), "partition_count"), "[1,1]");
  EXPECT_EQ(Column(group.at("partitions"), "owner"), "[null]");
}

TEST_F(Api, NamesTheTransactionThatBlocksAGroup) {
  Show(Blocked());
  const Json group = Get("group", {{"name", "books"}});
  EXPECT_EQ(group.at("blocker"), Json::parse(R"({"topic": "orders", "partition": 0, "offset": 5,
      "age_seconds": 1020, "producer_id": 42, "transactional_id": "tx\u001b"})"));
  EXPECT_EQ(group.at("topics").at(0).at("blocker"), group.at("blocker"));
}

TEST_F(Api, CountsWhatIsLostByPartition) {
  GroupReport group = Live("lossy", 95, Status::kDataLoss);
  RowsOf(group)->at(0).flags.Set(Flag::kBehindLog);
  RowsOf(group)->push_back({.committed = Offset{50}, .partition = 1});
  group.topics[0].lost_offsets = 15;
  group.topics[0].missed = MissedOffsets{.deleted = 15, .skipped = 7};
  const auto report = ReportOf({group});
  report->topics = {Written("orders", 2)};
  clusters = {View("", report)};
  const Json answer = Get("group", {{"name", "lossy"}});
  EXPECT_EQ(Column(answer.at("partitions"), "lost_offsets"), "[15,0]");
  EXPECT_EQ(answer.at("missed_offsets_total"), Json::parse(R"({"deleted": 15, "skipped": 7})"));
}

TEST_F(Api, RemembersTheClientAndHostOfAMemberThatHasLeft) {
  const auto history = std::make_shared<History>();
  GroupReport group = Live("flap", 1);
  std::vector<Rebalance> rebalances;
  const auto poll = [&](std::vector<Member> members, std::optional<Rebalance> rebalance) {
    if (rebalance) rebalances.push_back(*rebalance);
    group.membership = Stable(std::move(members));
    group.recent_rebalances = std::make_shared<const std::vector<Rebalance>>(rebalances);
    clusters = {{"", 10s, ReportOf({group}), history}};
    history->Append(clusters[0].report);
  };
  poll({{"Xq3", "", "old", "/10.0.0.1"}}, std::nullopt);
  poll({{"7fA", "pod-1", "new", "/10.0.0.2"}}, Rebalance{.joined = {"pod-1"}, .left = {"Xq3"}});
  poll({}, Rebalance{.left = {"pod-1", "never seen"}});
  poll({}, Rebalance{});
  const Json found = Get("group", {{"name", "flap"}}).at("rebalances");
  EXPECT_EQ(Column(found[0].at("left_members"), "client_id"), R"(["old"])");
  EXPECT_EQ(Column(found[0].at("joined_members"), "host"), R"(["/10.0.0.2"])");
  EXPECT_EQ(found[1].at("left_members"), Json::parse(R"([{"id": "7fA", "instance_id": "pod-1",
      "client_id": "new", "host": "/10.0.0.2"}, null])"));

  history->Append(ReportOf({}));
  EXPECT_TRUE(history->Members().Of("flap")->empty());
}

TEST_F(Api, WritesALongAnswerInSmallPiecesFromAReportThatItKeeps) {
  GroupReport group = Live("crowd", 1);
  std::vector<Member> members(1500);
  for (std::size_t i = 0; i < members.size(); ++i) members[i].id = std::to_string(i);
  group.membership = Stable(std::move(members));
  Show(group);
  const ApiAnswer answer = AnswerApi("/api/v1/group", {{"name", "crowd"}}, clusters, At(0s));
  group = {};
  clusters.clear();

  const std::string text = TextOf(answer);
  EXPECT_EQ(answer.size, text.size());
  EXPECT_EQ(Json::parse(text).at("members").size(), 1500);
  int pieces = 0;
  EXPECT_FALSE(answer.write([&](std::string_view piece) {
    EXPECT_LT(piece.size(), text.size() / 20);
    return ++pieces < 10;
  }));
  EXPECT_EQ(pieces, 10);
}

class TopicApi : public Api {
 protected:
  TopicApi() {
    report->topics = {Written("idle", 1), Written("orders", 5), Written("quiet", 1)};
    report->topics[1].write_rate = 12.5;
    report->topics[2].last_write = At(-5min).wall;
    report->topics[2].silent = true;
    clusters = {View("eu", report)};
  }

  // The group commits on orders/3 alone.
  std::string UnreadWith(GroupState state, std::string_view protocol, Status status,
                         Flags flags = {}) {
    GroupReport group = Live("z", 1, status);
    group.state = state;
    group.protocol = InternedString(protocol);
    RowsOf(group)->at(0).partition = 3;
    RowsOf(group)->at(0).flags = flags;
    report->groups = {WithSlowMember(), group};
    return Get("topic", {{"name", "orders"}}).at("unread_partitions").dump();
  }

  std::shared_ptr<Report> report =
      ReportOf({Live("a-gone", 9, Status::kInactive), WithSlowMember()});
};

TEST_F(TopicApi, ListsSilentTopicsFirst) {
  const Json topics = Get("topics").at("topics");
  EXPECT_EQ(Column(topics, "name"), R"(["quiet","orders","idle"])");
  EXPECT_EQ(Column(topics, "silent"), "[true,false,false]");
  EXPECT_EQ(Column(topics, "write_rate"), "[null,12.5,null]");
  EXPECT_EQ(Column(topics, "active_group_count"), "[0,1,0]");
  EXPECT_EQ(Column(topics, "unread_partition_count"), "[1,2,1]");
  EXPECT_EQ(topics[0].at("last_write"), 1'800'000'000 - 300);
  EXPECT_EQ(Column(Get("topics", {{"search", "ORD"}}).at("topics"), "worst_status"),
            R"(["falling_behind"])");
}

TEST_F(TopicApi, GivesReadersWorstFirstAndThePartitionsThatNobodyReads) {
  const Json topic = Get("topic", {{"name", "orders"}, {"offset", "2"}});
  EXPECT_EQ(Column(topic.at("groups"), "name"), R"(["billing","a-gone"])");
  EXPECT_EQ(Column(topic.at("groups"), "lag"), "[75,9]");
  EXPECT_EQ(topic.at("unread_partitions").dump(), "[3,4]");
  EXPECT_EQ(Column(topic.at("partitions"), "unread"), "[false,true,true]");
  clusters.push_back(View("us", report));
  Get("topic", {{"name", "orders"}}, 400);
}

TEST_F(TopicApi, ACommitWithoutAnOwnerIsAReaderOnlyWhileItMayMove) {
  using enum GroupState;
  EXPECT_EQ(UnreadWith(kEmpty, kNoProtocol, Status::kOk), "[4]");
  EXPECT_EQ(UnreadWith(kStable, kShareProtocol, Status::kStalled, FlagsOf(Flag::kStalled)), "[4]");
  EXPECT_EQ(UnreadWith(kEmpty, kNoProtocol, Status::kStopped, FlagsOf(Flag::kStalled)), "[3,4]");
  EXPECT_EQ(UnreadWith(kEmpty, kClassicProtocol, Status::kStopped), "[3,4]");
  EXPECT_EQ(UnreadWith(kStable, kClassicProtocol, Status::kOk, FlagsOf(Flag::kUnowned)), "[3,4]");
  EXPECT_EQ(UnreadWith(kEmpty, kNoProtocol, Status::kInactive), "[3,4]");
}

ClusterView WithEvents(std::string cluster, const std::vector<Event>& events) {
  std::vector<std::shared_ptr<const Event>> shared;
  shared.reserve(events.size());
  for (const Event& event : events) shared.push_back(std::make_shared<const Event>(event));
  const auto report = ReportOf({});
  report->events = std::make_shared<const decltype(shared)>(std::move(shared));
  return View(std::move(cluster), report);
}

TEST_F(Api, ListsEventsNewestFirstByClusterGroupAndTime) {
  using enum Event::Kind;
  EXPECT_EQ(Get("events").at("events"), Json::array());
  clusters = {WithEvents("eu", {{At(1s).wall, kLoss, "a", "orders", {3}, 40, "one"},
                                {.time = At(3001ms).wall, .kind = kVanished, .text = "three"}}),
              WithEvents("us", {{.time = At(2s).wall, .group = "a", .text = "two"}})};
  const auto texts = [&](const Query& query) {
    return Column(Get("events", query).at("events"), "text");
  };
  EXPECT_EQ(texts({}), R"(["three","two","one"])");
  EXPECT_EQ(texts({{"cluster", "eu"}, {"group", "a"}}), R"(["one"])");
  EXPECT_EQ(texts({{"group", ""}}), R"(["three"])");
  EXPECT_EQ(texts({{"since", "1800000002"}}), R"(["three"])");
  EXPECT_EQ(texts({{"until", "1800000002"}, {"offset", "1"}}), R"(["one"])");
  EXPECT_EQ(texts({{"since", Get("events").at("events").at(0).at("time").dump()}}), "[]");

  const Json losses = Get("events", {{"kind", "loss,skip"}});
  EXPECT_EQ(losses.at("kinds"), Json::parse(R"({"status": 1, "loss": 1, "vanished": 1})"));
  Json loss = losses.at("events").at(0);
  EXPECT_EQ(texts({{"group_id", loss.at("group_id")}}), R"(["two","one"])");
  loss.erase("group_id");
  EXPECT_EQ(loss, Json::parse(R"({"cluster": "eu", "time": 1800000001, "kind": "loss", "group": "a",
      "topic": "orders", "partitions": [3], "count": 40, "text": "one"})"));
}

}  // namespace
}  // namespace lagwatch::render
