// States in which a poller is easily wrong, each on a simulated cluster.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kafka/protocol/share_groups.h"
#include "log/log.h"
#include "stage.h"

namespace lagwatch::poll::simulation {
namespace {

using kafka::Metadata;
using kafka::Step;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Lt;

constexpr BrokerId kFirst{1};
constexpr BrokerId kSecond{2};

// Twelve classic groups read `orders`.
class PollerTest : public testing::Test, public Stage {
 protected:
  PollerTest() {
    log::Configure(log::Level::kWarn, log::Format::kLogfmt);
    cluster.CreateTopic("orders", 3);
    for (int group = 0; group < 12; ++group) AddGroup(absl::StrCat("group-", group));
  }

  void AddGroup(const std::string& id, Kind kind = Kind::kClassic) {
    cluster.CreateGroup(id, {.kind = kind, .topics = {"orders"}});
  }

  void NameAllGroups() {
    for (const auto& [id, group] : cluster.groups) settings.scope.group_names.push_back(id);
  }

  // The warnings and errors of the next few polls.
  std::vector<std::string> Complaints(int polls = 3) {
    log::Flush();
    testing::internal::CaptureStderr();
    Poll(polls);
    log::Flush();
    std::vector<std::string> lines = absl::StrSplit(testing::internal::GetCapturedStderr(), '\n');
    std::erase_if(lines, [&](const std::string& line) {
      return !line.contains(settings.name + " ") || line.contains("repeated=");
    });
    return lines;
  }

  [[nodiscard]] std::int64_t Rebalances(const std::string& group) const {
    return Reported(group)->rebalances.Or(-1);
  }

  [[nodiscard]] int Requests() const {
    int count = 0;
    for (const auto& [name, sent] : network.requests) count += sent;
    return count;
  }

  // The time between two pings of a broker whose every connection ends with `error`.
  Duration PingPauseAfter(kafka::ConnectionError error) {
    Poll();
    cluster.brokers[kSecond].rebuff = std::move(error);
    network.CutConnections(kSecond);
    EXPECT_EQ(Poll(3).brokers[1].up, false);
    const std::vector<Instant>& times = network.rebuffs;
    return times.at(times.size() - 1) - times.at(times.size() - 2);
  }

  // Each group must have been read in one of the next `polls`, and each of those must have some
  // lag.
  void ExpectAllAreReadInTurn(int polls) {
    std::set<std::string> read;
    for (int poll = 0; poll < polls; ++poll) {
      for (const GroupSample& group : Poll().groups) {
        if (group.commits && group.membership) read.emplace(group.name);
      }
      EXPECT_TRUE(sample.topics.back().partitions.at(0).end);
      for (const Broker& broker : sample.brokers) EXPECT_EQ(broker.up, true);
    }
    EXPECT_EQ(read.size(), cluster.groups.size());
  }
};

// The same, once with the cluster listed and once with its groups named.
class BothWaysTest : public PollerTest, public testing::WithParamInterface<bool> {
 protected:
  BothWaysTest() {
    if (GetParam()) NameAllGroups();
  }
};

INSTANTIATE_TEST_SUITE_P(, BothWaysTest, testing::Bool(),
                         [](const auto& way) { return way.param ? "Named" : "Listed"; });

TEST_P(BothWaysTest, FirstPollIsWhole) {
  EXPECT_THAT(Complaints(1), IsEmpty());
  EXPECT_EQ(Gaps(), "");
}

TEST_P(BothWaysTest, KafkaOneIsServed) {
  cluster.OfferOldVersions();
  EXPECT_THAT(Complaints(), IsEmpty());
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, RequestsDoNotGrowWithTheGroups) {
  for (int group = 0; group < 1000; ++group) AddGroup(absl::StrCat("more-", group));
  settings.poll.probe_budget = 0;
  Poll(2);
  network.requests.clear();
  Poll();
  EXPECT_EQ(Gaps(), "");
  EXPECT_EQ(Requests(), 2 + (3 * 5));
}

TEST_F(PollerTest, PartitionsThatMoveAllTheTimeAreAtMostBrieflyUnknown) {
  network.before_answer = [&, turn = 0](BrokerId, const kafka::Api&) mutable {
    cluster.topics["orders"].leaders[1] = BrokerId{(++turn % 3) + 1};
  };
  for (int poll = 0; poll < 20; ++poll) EXPECT_TRUE(Poll().topics.back().partitions[0].end);
  network.before_answer = nullptr;
  Poll();
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, GroupsBeyondTheLimitOnOneBrokerAreDropped) {
  audited = false;
  for (LogPartition& partition : cluster.log) partition.leader = kFirst;
  for (int group = 0; group < 100'001 - 12; ++group)
    cluster.CreateGroup(std::to_string(group), {.kind = Kind::kCommitsOnly});
  Poll();
  EXPECT_EQ(sample.groups.size(), 100'000);
  EXPECT_EQ(sample.dropped_groups, 1);
  EXPECT_TRUE(Sampled("group-9")->commits) << "groups with members stay";
}

TEST_P(BothWaysTest, RebootstrapRequiredStartsAgainFromTheBootstrapServers) {
  Poll();
  const int bootstraps = network.bootstraps;
  cluster.rewrite_metadata = [&](BrokerId, Metadata::Response& response) {
    if (network.bootstraps == bootstraps) response = {.error = kafka::Error::kRebootstrapRequired};
  };
  Poll();
  EXPECT_GT(network.bootstraps, bootstraps);
  EXPECT_EQ(Gaps(), "");
}

TEST_P(BothWaysTest, NullClusterIdChangesNothing) {
  cluster.rewrite_metadata = [](BrokerId, auto& response) { response.cluster_id.reset(); };
  EXPECT_THAT(Complaints(), IsEmpty());
  EXPECT_EQ(Gaps(), "");
}

TEST_P(BothWaysTest, BrokerThatKnowsOfNoBrokersIsPassedOver) {
  Poll();
  cluster.rewrite_metadata = [](BrokerId broker, auto& response) {
    if (broker == kFirst || broker == kSecond) response = {};
  };
  Poll();
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, WithoutThreadsForReadersThePollsCountRebalances) {
  network.threads_run_out = true;
  EXPECT_THAT(Complaints(), ElementsAre(HasSubstr("cannot start a thread")));
  EXPECT_EQ(Gaps(), "");
  EXPECT_EQ(sample.rebalance_source, RebalanceSource::kPoll);
}

TEST_P(BothWaysTest, GroupOnEightyThousandPartitionsIsServed) {
  cluster.CreateTopic("wide", 80'000);
  cluster.groups["group-0"].topics = {"wide"};
  if (!GetParam()) settings.scope.total_shards = 2;
  settings.scope.shard = cluster.PartitionOf("group-0") % settings.scope.total_shards;
  Poll();
  EXPECT_EQ(Gaps(), "");
  EXPECT_EQ(CountCommits(*Sampled("group-0")->commits), 80'000);
}

TEST_P(BothWaysTest, GroupWhoseAnswerIsTooLargeHarmsNoOther) {
  cluster.max_answer_bytes = 15'000;
  for (const char* name : {"a", "b", "c", "d"}) cluster.CreateTopic(name, 300);
  cluster.groups["group-0"].topics = {"a", "b", "c", "d"};
  settings.scope.topics.include = *config::Pattern::Compile("orders");
  cluster.unlisted_topics = {"a", "b", "c", "d"};

  EXPECT_THAT(Complaints(), ElementsAre(AllOf(HasSubstr("too large"), HasSubstr("group=group-0"))));
  for (const GroupSample& group : sample.groups) EXPECT_EQ(!group.commits, group.name == "group-0");
  EXPECT_EQ(Reported("group-0")->status, Status::kUnknown);
  EXPECT_EQ(errors["OffsetFetch ANSWER_TOO_LARGE"], 1) << "it is not asked for at every poll";

  cluster.groups["group-0"].topics = {"orders"};
  Poll(30);
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, ThrottlingIsNamedAndIsNoOutage) {
  Poll();
  for (auto& [id, broker] : cluster.brokers) broker.throttle = 1s;
  EXPECT_THAT(Complaints(), AllOf(testing::SizeIs(3), Each(HasSubstr("a quota throttles"))));
  EXPECT_EQ(Gaps(), "");
  EXPECT_GE(sample.throttled, 15s);
}

TEST_F(PollerTest, BrokerThatThrottlesForLongerThanTheTimeOutIsNotDown) {
  Poll();
  cluster.brokers[kSecond].throttle = 5s;
  for (int poll = 0; poll < 5; ++poll) EXPECT_EQ(Poll().brokers[1].up, true);
}

TEST_F(PollerTest, SlowOffsetFetchesOfOldBrokersGiveEveryGroupItsTurn) {
  cluster.OfferOldVersions();
  for (int group = 0; group < 600; ++group) AddGroup(absl::StrCat("more-", group));
  Poll();
  for (auto& [id, broker] : cluster.brokers) broker.delays[kafka::OffsetFetch::kApi.key] = 300ms;
  Poll();
  ExpectAllAreReadInTurn(8);
}

TEST_P(BothWaysTest, SlowLookUpsByTimeDateABacklogOffThePollsPath) {
  cluster.topics["orders"].created -= 19h;
  cluster.topics["orders"].keeps_all = true;
  cluster.groups["group-0"].fixed_commit = Offset{1000};
  for (auto& [id, broker] : cluster.brokers) broker.time_look_up_delay = 25s;
  for (int poll = 0; poll < 60; ++poll) EXPECT_LT(Poll().duration, 100ms);
  EXPECT_NEAR(Reported("group-0")->seconds.Or(0), Seconds(19h + 10min), Seconds(25min));
}

TEST_P(BothWaysTest, CommitsStayFreshWhenTheOffsetsLogIsGrown) {
  Poll(3);
  cluster.hashed_partitions = 6;  // Brokers go by the old count until they restart.
  cluster.log.insert(cluster.log.end(), {{.leader = kFirst}, {.leader = kSecond}});
  Poll(2);
  for (int poll = 0; poll < 10; ++poll) {
    Poll();
    EXPECT_EQ(Gaps(), "");
  }
}

TEST_P(BothWaysTest, GroupsPlacedByAnotherHashAreFoundAndGo) {
  cluster.other_hash = true;
  Poll();
  EXPECT_EQ(Gaps(), "");
  for (int group = 0; group < 12; group += 2) cluster.DeleteGroup(absl::StrCat("group-", group));
  Poll();
  EXPECT_EQ(Gaps(), "");
  EXPECT_EQ(sample.groups.size(), 6);
}

TEST_P(BothWaysTest, LogCountsRebalancesBetweenPolls) {
  Poll(3);
  for (const int members : {2, 3, 1}) cluster.Rebalance("group-0", members);
  Poll(2);
  EXPECT_EQ(sample.rebalance_source, RebalanceSource::kLog);
  EXPECT_EQ(Rebalances("group-0"), 3);
}

TEST_F(PollerTest, PollsCountAndSaySoWhenTheLogLacksTheRecords) {
  for (const Log fault : {Log::kStaysEmpty, Log::kUndecodable, Log::kOutOfReach}) {
    SCOPED_TRACE(static_cast<int>(fault));
    Stage stage;
    stage.cluster.CreateTopic("orders", 1);
    stage.cluster.CreateGroup("billing", {.topics = {"orders"}, .fixed_commit = Offset{0}});
    if (fault == Log::kStaysEmpty) stage.cluster.log_state = fault;
    ASSERT_EQ(stage.Poll(3).rebalance_source, RebalanceSource::kLog);
    stage.cluster.log_state = fault;
    for (int members = 2; members <= 7; ++members) {
      stage.cluster.Rebalance("billing", members);
      stage.Poll();
    }
    EXPECT_EQ(stage.sample.rebalance_source, RebalanceSource::kPoll);
    EXPECT_EQ(stage.Reported("billing")->rebalances, 6);
  }
}

TEST_F(PollerTest, PollsCountForANamedGroupThatIsNotWhereKafkasHashPutsIt) {
  cluster.other_hash = true;
  settings.scope.group_names = {"group-1"};
  ASSERT_NE(cluster.PartitionOf("group-1"), OffsetsPartitionOf("group-1", 6));
  Poll(2);
  for (int members = 2; members <= 5; ++members) {
    cluster.Rebalance("group-1", members);
    Poll();
  }
  EXPECT_EQ(sample.rebalance_source, RebalanceSource::kPoll);
  EXPECT_EQ(Rebalances("group-1"), 4);
}

TEST_P(BothWaysTest, EpochsCountAConsumerGroupsRebalancesWithoutTheLog) {
  cluster.log_state = Log::kHidden;
  AddGroup("group-0", Kind::kConsumer);
  Poll(2);
  for (const int members : {2, 0, 3, 0}) cluster.Rebalance("group-0", members);
  Poll();
  for (const int members : {1, 0}) cluster.Rebalance("group-0", members);
  Poll();
  EXPECT_EQ(Rebalances("group-0"), 6);
}

TEST_F(PollerTest, SlowEndsOnOneBrokerAgeNoGroup) {
  cluster.CreateTopic("payments", 1);
  cluster.CreateGroup("unrelated", {.topics = {"payments"}});
  Poll(3);
  cluster.brokers[kSecond].delays[kafka::ListOffsets::kApi.key] = 3500ms;
  Poll(3);
  EXPECT_EQ(Gaps(), "");
  EXPECT_LT(Reported("unrelated")->seconds.Or(99), 1);
}

TEST_P(BothWaysTest, PauseInMidPollBlamesNoBrokerAndStallsNoGroup) {
  Poll(3);
  for (const kafka::Api* api :
       {&Metadata::kApi, &kafka::OffsetFetch::kApi, &kafka::ListOffsets::kApi}) {
    network.before_answer = [&, api, due = true](BrokerId, const kafka::Api& asked) mutable {
      if (asked.key != api->key || !due) return;
      due = false;
      network.PauseProcess(10min);
    };
    for (int poll = 0; poll < 2; ++poll) {
      for (const Broker& broker : Poll().brokers) EXPECT_NE(broker.up, false);
      for (const GroupReport& group : report.groups) EXPECT_GE(group.status, Status::kUnknown);
    }
    EXPECT_EQ(Gaps(), "");
  }
}

TEST_P(BothWaysTest, OnlyTheFirstPollWaitsForAFrozenCoordinator) {
  Poll(2);
  network.SetState(kSecond, State::kFrozen);
  EXPECT_GE(Poll().duration, settings.poll.timeout);
  EXPECT_LT(Poll().duration, 100ms);
  cluster.brokers[kSecond].fenced = true;  // Its partitions have no other replica.
  for (int poll = 0; poll < 10; ++poll) EXPECT_LT(Poll().duration, 100ms);
  EXPECT_EQ(sample.groups.size(), 12);
}

TEST_F(PollerTest, BrokerThatHangsUpIsPingedSoonWhateverStepIsSuspected) {
  for (const Step guess : {Step::kTls, Step::kLogin, Step::kAnswer})
    EXPECT_THAT(PingPauseAfter({guess, "disconnected"}), AllOf(Ge(500ms), Lt(600ms)));
}

TEST_F(PollerTest, RefusedNameCertificateOrLoginIsTriedAgainAfterALongPause) {
  for (const Step step : {Step::kName, Step::kTls, Step::kLogin})
    EXPECT_THAT(PingPauseAfter(kafka::Refused(step, "no")), AllOf(Ge(5s), Lt(6s)));
  cluster.brokers[kSecond].rebuff.reset();
  Poll();
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, DeletedGroupGoesAsSoonAsItsNewCoordinatorAnswers) {
  Poll(2);
  const PartitionId partition = cluster.PartitionOf("group-0");
  const BrokerId heir = cluster.log[partition].leader == kFirst ? kSecond : kFirst;
  cluster.DeleteGroup("group-0");
  cluster.MoveCoordinators(partition, heir);
  network.SetState(heir, State::kKilled);
  Poll();
  ASSERT_TRUE(Sampled("group-0")) << "nobody has confirmed that it is gone";
  network.SetState(heir, State::kRunning);
  Poll();
  EXPECT_EQ(Gaps(), "");
}

TEST_P(BothWaysTest, NewCoordinatorIsNotBelievedUntilItHasCaughtUp) {
  Poll(2);
  const PartitionId partition = cluster.PartitionOf("group-0");
  const BrokerId home = cluster.log[partition].leader;
  cluster.MoveCoordinators(partition, home == kFirst ? kSecond : kFirst);
  cluster.MoveCoordinators(partition, home, 25s);
  Poll(2);
  EXPECT_FALSE(Sampled("group-0")->commits);
  Poll();
  EXPECT_EQ(Gaps(), "");
}

TEST_P(BothWaysTest, FencedBrokerThatStillAnswersIsNotBelieved) {
  Poll(2);
  for (const BrokerId lost : {kFirst, kSecond}) {  // One of them is asked for the metadata.
    cluster.brokers[lost].old_view = std::make_shared<SimulatedCluster>(cluster);
    cluster.brokers[lost].fenced = true;
    std::ranges::replace(cluster.topics["orders"].leaders, lost, BrokerId{3});
    for (PartitionId partition = 0; partition < 6; ++partition) {
      if (cluster.log[partition].leader == lost) cluster.MoveCoordinators(partition, BrokerId{3});
    }
    Poll(2);
    EXPECT_EQ(Gaps(), "");
  }
}

TEST_F(PollerTest, BatchThatOutlastsTheTimeOutIsMadeSmaller) {
  for (int group = 0; group < 3000; ++group) AddGroup(absl::StrCat("more-", group));
  Poll();
  cluster.brokers[kSecond].time_per_group = 6ms;
  Poll(2);
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, MovedGroupIsFoundThoughAnotherBrokerIsSlow) {
  cluster.OfferOldVersions();
  cluster.log_state = Log::kHidden;
  NameAllGroups();
  Poll(2);
  const PartitionId partition = cluster.PartitionOf("group-0");
  const auto next = [](BrokerId id) { return BrokerId{(std::to_underlying(id) % 3) + 1}; };
  const BrokerId home = cluster.log[partition].leader;
  cluster.brokers[next(home)].delays[kafka::OffsetFetch::kApi.key] = 3900ms;
  cluster.MoveCoordinators(partition, next(next(home)));
  Poll(3);
  EXPECT_TRUE(Sampled("group-0")->commits);
}

TEST_F(PollerTest, LongThrottleOnOneBrokerBlanksNoOther) {
  Poll();
  cluster.brokers[kFirst].throttle = 50s;
  cluster.brokers[kSecond].throttle = 50s;
  Poll();
  for (int poll = 0; poll < 5; ++poll) EXPECT_TRUE(Poll().topics.back().partitions.at(2).end);
}

TEST_F(PollerTest, CommitFromBeforeTheFollowerStartedIsNotMissedInTheLog) {
  for (auto& [id, group] : cluster.groups) group.fixed_commit = Offset{0};
  network.threads_run_out = true;
  Poll();
  for (auto& [id, broker] : cluster.brokers) broker.loading = true;
  cluster.groups["group-0"].fixed_commit = Offset{1};
  network.threads_run_out = false;
  Poll(4);
  for (auto& [id, broker] : cluster.brokers) broker.loading = false;
  EXPECT_EQ(Poll(4).rebalance_source, RebalanceSource::kLog);
}

TEST_F(PollerTest, WithTheLogAloneOneUndecodableGroupCostsNoOtherItsCount) {
  settings.rebalance_mode = config::RebalanceMode::kLog;
  Poll(3);
  cluster.log_state = Log::kUndecodable;
  cluster.Rebalance("group-0", 2);
  Poll(2);
  EXPECT_FALSE(Reported("group-0")->rebalances);
  EXPECT_EQ(Rebalances("group-1"), 0);
}

TEST_F(PollerTest, TopicThatAListingOmitsStaysUntilItIsConfirmedGone) {
  cluster.CreateTopic("unread", 1);
  Poll();
  cluster.unlisted_topics = {"unread"};
  EXPECT_TRUE(Poll().topics.back().partitions.at(0).end);
  EXPECT_EQ(sample.topics.back().name, "unread");
  cluster.DeleteTopic("unread");
  EXPECT_EQ(Poll().topics.back().name, "orders");
}

TEST_F(PollerTest, GroupIdThatIsNotUtf8IsAskedForByItsBytes) {
  cluster.CreateGroup("caf\xE9", {.topics = {"orders"}, .fixed_commit = Offset{0}});
  Poll(2);
  EXPECT_EQ(Gaps(), "");
  EXPECT_GT(Reported(R"(caf\xe9)")->lag_sum, 0);
}

TEST_F(PollerTest, BrokerWithoutListOffsetsGetsOneLine) {
  cluster.newest_versions[kafka::ListOffsets::kApi.key] = -1;
  EXPECT_THAT(Complaints(), AllOf(testing::SizeIs(3), Each(HasSubstr("does not offer a request")),
                                  Each(HasSubstr("ListOffsets"))));
}

TEST_P(BothWaysTest, AssignmentThatDoesNotDecodeGetsOneLineAndCostsOnlyTheOwners) {
  cluster.groups["group-0"].broken_assignment = true;
  EXPECT_THAT(Complaints(), ElementsAre(AllOf(HasSubstr("assignment"), HasSubstr("group-0"))));
  EXPECT_EQ(Gaps(), "");
  EXPECT_EQ(Reported("group-0")->topics.at(0).flagged[std::to_underlying(Flag::kUnowned)], 0);
}

TEST_P(BothWaysTest, LoadingCoordinatorGetsOneLine) {
  Poll();
  cluster.brokers[kSecond].loading = true;
  EXPECT_THAT(Complaints(), ElementsAre(AllOf(HasSubstr("still loading"), HasSubstr("id=2"))));
  EXPECT_EQ(sample.groups.size(), 12);
}

TEST_P(BothWaysTest, ShareAndStreamsGroupsAreKnownFromTheFirstPoll) {
  cluster.groups["group-0"].kind = Kind::kShare;
  cluster.groups["group-1"].kind = Kind::kStreams;
  Poll();
  EXPECT_EQ(Gaps(), "");
  EXPECT_EQ(Reported("group-0")->protocol, kShareProtocol);
  EXPECT_EQ(Reported("group-0")->lag_sum, 6);
  EXPECT_EQ(Reported("group-1")->protocol, kStreamsProtocol);
  EXPECT_EQ(Reported("group-1")->topics.at(0).partitions[0].owner, 0);
  EXPECT_THAT(Complaints(), IsEmpty());
}

TEST_P(BothWaysTest, ClassicGroupThatCallsItsProtocolShareKeepsItsLag) {
  cluster.groups["group-0"].protocol_type = "share";
  Poll(2);
  EXPECT_EQ(Reported("group-0")->protocol, kClassicProtocol);
  EXPECT_TRUE(Reported("group-0")->lag_sum);
}

TEST_P(BothWaysTest, ShareGroupWhoseStateCannotBeReadIsUnknownAndNotStartedAfresh) {
  cluster.groups["group-0"].kind = Kind::kShare;
  Poll(3);
  cluster.groups["group-0"].state_unreadable = true;
  Poll();
  EXPECT_EQ(Reported("group-0")->status, Status::kUnknown);
  EXPECT_EQ(Reported("group-0")->topics.at(0).flagged[std::to_underlying(Flag::kUnknown)], 3);
  Poll(7);
  EXPECT_FALSE(Reported("group-0")->lag_sum);
  cluster.groups["group-0"].state_unreadable = false;
  Poll();
  EXPECT_EQ(Reported("group-0")->lag_sum, 6);
  EXPECT_EQ(Reported("group-0")->rewinds, 0);
}

TEST_P(BothWaysTest, BrokerThatCannotTellAShareGroupsLagGivesNoNumber) {
  cluster.newest_versions[kafka::DescribeShareGroupOffsets::kApi.key] = 0;
  cluster.groups["group-0"].kind = Kind::kShare;
  Poll(3);
  const GroupReport& group = *Reported("group-0");
  EXPECT_FALSE(group.lag_sum || group.seconds);
  EXPECT_EQ(group.reason, "the broker does not tell its lag on 3 partitions of orders");
}

TEST_P(BothWaysTest, SlowShareOffsetsHoldUpNoOtherGroup) {
  cluster.groups["group-0"].kind = Kind::kShare;
  Poll(2);
  for (auto& [id, broker] : cluster.brokers)
    broker.delays[kafka::DescribeShareGroupOffsets::kApi.key] = 30s;
  for (int poll = 0; poll < 5; ++poll) {
    Poll();
    for (const GroupSample& group : sample.groups)
      EXPECT_EQ(group.commits != nullptr, group.name != "group-0") << group.name;
    EXPECT_EQ(Gaps(), "group-0 has no commits");
  }
}

TEST_P(BothWaysTest, EachSlowShareGroupHoldsUpTheOthersOnlyOnce) {
  for (auto& [id, group] : cluster.groups) group.kind = Kind::kShare;
  Poll(2);
  for (const char* id : {"group-0", "group-3", "group-6"})
    cluster.groups[id].share_offsets_delay = 30s;
  Poll(3);
  for (int poll = 0; poll < 5; ++poll) {
    for (const GroupSample& group : Poll().groups) {
      const bool slow = cluster.groups[group.name.ToString()].share_offsets_delay > 0s;
      EXPECT_EQ(group.commits == nullptr, slow) << group.name;
    }
  }
}

TEST_F(PollerTest, ManyShareGroupsAreAllRead) {
  for (int group = 0; group < 300; ++group) AddGroup(absl::StrCat("queue-", group), Kind::kShare);
  EXPECT_LT(Poll().duration, 2s);
  EXPECT_EQ(Gaps(), "");
}

// Kafka tells of a partition without an acknowledgement as of one whose state cannot be read.
TEST_P(BothWaysTest, ShareGroupOrTopicThatIsMadeAnewHasNoStartOffsetsToMiss) {
  for (const bool new_topic : {true, false}) {
    SimulatedGroup& group = cluster.groups["group-0"];
    group.kind = Kind::kShare;
    group.generation = 7;
    group.state_unreadable = false;
    Poll(2);
    group.state_unreadable = true;
    if (new_topic) cluster.CreateTopic("orders", 3);
    if (!new_topic) group.generation = 2;
    Poll(2);
    EXPECT_THAT(*Sampled("group-0")->commits, IsEmpty());
  }
}

TEST_P(BothWaysTest, StreamsGroupThatIsNotReadyNamesTheTopicThatItLacks) {
  cluster.groups["group-0"] = {
      .kind = Kind::kStreams, .topics = {"orders", "rates"}, .not_ready = true};
  Poll();
  EXPECT_EQ(Reported("group-0")->state, GroupState::kNotReady);
  EXPECT_EQ(Reported("group-0")->status, Status::kUnknown);
  cluster.groups["group-0"].fixed_commit = Offset{0};
  cluster.topics["orders"].keeps_all = true;
  Poll(16);
  EXPECT_EQ(Reported("group-0")->status, Status::kRebalancing);
  EXPECT_EQ(Reported("group-0")->reason, "it is not ready, as the topic rates does not exist");
}

TEST_F(PollerTest, GroupsBeyondTheLimitOnSeriesAreRarelyAskedFor) {
  audited = false;
  for (auto& [id, group] : cluster.groups) group.members = 0;
  for (auto& [id, broker] : cluster.brokers) broker.time_per_group = 100ms;
  settings.scope.max_series = 30;
  EXPECT_GE(Poll().duration, 400ms);
  for (int poll = 0; poll < 25; ++poll) {
    EXPECT_LT(Poll().duration, 200ms);
    EXPECT_EQ(sample.dropped_groups, 11);
    EXPECT_TRUE(Sampled("group-0"));
  }

  cluster.Rebalance("group-7", 1);
  Poll();
  EXPECT_TRUE(Sampled("group-7"));
  cluster.DeleteGroup("group-7");
  cluster.DeleteGroup("group-8");
  Poll(35);
  EXPECT_TRUE(Sampled("group-0"));
  EXPECT_EQ(sample.dropped_groups, 9);
}

TEST_F(PollerTest, DeniedGroupIsAskedForRarely) {
  cluster.groups["group-0"].denied = true;
  NameAllGroups();
  EXPECT_THAT(Complaints(10), ElementsAre(HasSubstr("a right is missing")));
  EXPECT_EQ(errors["OffsetFetch GROUP_AUTHORIZATION_FAILED"], 1);
  cluster.groups["group-0"].denied = false;
  Poll(25);
  EXPECT_EQ(Gaps(), "");
}

TEST_F(PollerTest, LoginIsRenewedBeforeItsSessionEnds) {
  cluster.session_lifetime = 25s;
  for (int poll = 0; poll < 20; ++poll) {
    Poll();
    EXPECT_EQ(Gaps(), "");
  }
  EXPECT_EQ(network.expired_logins, 0);
  EXPECT_THAT(errors, IsEmpty());
}

TEST_F(PollerTest, NewLoginTakesOverWithoutAGapOrABootstrapServer) {
  Poll(3);
  settings.connection.properties["client.id"] = {"renamed"};
  const int bootstraps = network.bootstraps;
  const int logins = network.logins;
  for (int poll = 0; poll < 3; ++poll) {
    Poll();
    EXPECT_EQ(Gaps(), "");
    EXPECT_TRUE(Sampled("group-0")->followed);
  }
  EXPECT_EQ(network.logins, logins + 3);
  EXPECT_EQ(network.bootstraps, bootstraps);
}

TEST(ManyBrokers, AllAreServedByOneConnectionEach) {
  Stage stage(120);
  stage.cluster.CreateTopic("orders", 240);
  stage.cluster.CreateGroup("billing", {.topics = {"orders"}});
  stage.settings.poll.probe_budget = 0;
  stage.Poll(3);
  EXPECT_EQ(stage.Gaps(), "");
  EXPECT_LE(stage.network.logins, 120 + 2);
}

}  // namespace
}  // namespace lagwatch::poll::simulation
