// A group's status, and the count of its rebalances.
#include <gtest/gtest.h>

#include <random>

#include "running_group.h"

namespace lagwatch::lag {
namespace {

using Kind = Log::Kind;

class Healthy : public RunningGroup {
 protected:
  void TearDown() override { EXPECT_EQ(statuses, Statuses{kOk}); }
};

using Faulty = RunningGroup;
using Transactional = RunningGroup;
using GroupRules = RunningGroup;

TEST_F(Healthy, BurstsThatTakeLongToDrain) {
  Run(3h, [&] {
    if (Every(30min)) log.Write(10'000);
    log.Write();
    Commit() = std::min(log.end, Commit() + 10);
  });
}

TEST_F(Healthy, LagThatIsSteadyButNotZero) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const Step work = [&] {
    log.Write(5 + static_cast<int>(random() % 10));
    if (random() % 3 == 0) Commit() = std::max(Commit(), log.OffsetAged(50s));
  };
  Run(6h, work);
  EXPECT_NEAR(*Lag().seconds, 55, 15);
}

TEST_F(Healthy, OneRecordNowAndThen) {
  Run(6h, [&] {
    if (Every(5s)) Commit() = log.OffsetAged(2s);
    if (Every(3599s)) log.Write();
  });
}

TEST_F(Healthy, ConsumerThatAlwaysRestsOnAMarker) {
  for (const bool right : {true, false}) {
    may_read = right;
    Run(3h, [&] {
      if (Every(5s)) Commit() = std::max(Commit(), log.end - 1);
      if (Every(1207s)) log.WriteTransaction(20);
    });
  }
}

TEST_F(Healthy, NothingButAbortedTransactions) {
  Run(1h, [&] { log.WriteTransaction(5, Kind::kAborted); });
  SetMembers({});
  Run(1h, [&] {
    if (Every(20min)) log.WriteTransaction(500, Kind::kAborted);
  });
}

TEST_F(Healthy, RollingRestartThatIsOneLongRebalance) {
  SetMembers({Owning("a", {0}), Owning("b", {})}, GroupState::kRebalancing);
  Run(10min, keep_up);
  EXPECT_EQ(Reported().member_counters->rebalancing, 590s);
}

TEST_F(Healthy, RestartShorterThanTheGracePeriod) {
  SetMembers({});
  Run(110s, write);
  SetMembers({Owning("b", {0})});
  Run(1min, keep_up);
}

TEST_F(Faulty, MemberWhoseWorkerDiedIsStalled) {
  const Duration took = RunUntil(kStalled, write);
  EXPECT_GE(took, kStallAfter);
  EXPECT_LE(took, kInTime);
  EXPECT_EQ(
      Reported().reason,
      "no commit for at least 2m on 1 partition of orders; the oldest record has waited 2m9s");
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"stalled", 1}}));
  Poll(1, keep_up);
  EXPECT_EQ(Reported().status, kOk);
}

TEST_F(Faulty, StallThatEndedDoesNotExcuseTheNext) {
  Run(1h, write);
  Poll(1, keep_up);
  EXPECT_LE(RunUntil(kStalled, write), kInTime);
}

TEST_F(Faulty, GroupWithoutMembersIsStoppedOnlyOnceBacklogWaits) {
  SetMembers({});
  Run(1h);
  EXPECT_EQ(statuses, Statuses{kOk});
  EXPECT_LE(RunUntil(kStopped, write), kInTime);
  EXPECT_TRUE(Reported().reason.View().contains("no members"));
}

TEST_F(Faulty, OneStuckPartitionOfAGroupThatNeverJoinsIsStalled) {
  SetMembers({});
  Commit(1) = Partition(1).end;
  EXPECT_LE(RunUntil(kStalled, [&] { keep_up(), Partition(1).Write(); }), kInTime);
}

TEST_F(Faulty, GroupWhoseMembersCannotBeLearnedIsStalledNotStopped) {
  Group().membership.reset();
  EXPECT_LE(RunUntil(kStalled, write), kInTime);
}

TEST_F(Faulty, AbandonedTopicIsStoppedUntilItIsExcused) {
  Partition(0, "retries").Write(10);
  Commit(0, "retries") = 0;
  EXPECT_LE(RunUntil(kStopped, keep_up), kInTime);
  EXPECT_TRUE(Reported().reason.View().contains("retries, which no member owns"));
  settings.group_rules = {{.match = Matching("^bill"), .ignore_topics = Matching("retries")}};
  Poll(1, keep_up);
  EXPECT_EQ(Reported().status, kOk);
  EXPECT_EQ(Lag("retries").lag_sum, 10);
  EXPECT_TRUE(Lag("retries").ignored);
  EXPECT_FALSE(Lag().ignored);
}

TEST_F(Faulty, DeletedUnreadRecordsAreDataLossAtOnce) {
  log.DeleteBefore(Commit());
  Poll();
  EXPECT_EQ(Reported().status, kOk);
  log.Write(990);
  log.DeleteBefore(log.end);
  Poll();
  EXPECT_EQ(Reported().status, kDataLoss);
  EXPECT_EQ(Lag().lag_sum, 990);
  EXPECT_EQ(Lag().lost_offsets, 990);
  EXPECT_EQ(Lag().seconds, 0.0);
  statuses.clear();
  Run(10min, write);
  EXPECT_EQ(statuses, Statuses{kDataLoss});
}

TEST_F(Faulty, SlowConsumerIsFallingBehindUntilItGains) {
  EXPECT_LE(RunUntil(kFallingBehind, [&] { write(), Commit() += 5; }), kInTime);
  statuses.clear();
  Run(1h, [&] { write(), Commit() += 5; });
  EXPECT_EQ(statuses, Statuses{kFallingBehind});
  EXPECT_LE(RunUntil(kOk, [&] { write(), Commit() += 20; }), 30s);
}

TEST_F(Faulty, StuckRebalanceIsCalledWithOrWithoutBacklog) {
  for (const Step& traffic : {Step(), write}) {
    SetMembers({Owning("a", {})}, GroupState::kRebalancing);
    EXPECT_LE(RunUntil(kRebalancing, traffic), kInTime);
    Run(5min, traffic);
    SetMembers({Owning("a", {0})});
    Poll(1, keep_up);
    EXPECT_EQ(statuses, (Statuses{kOk, kRebalancing}));
  }
}

TEST_F(Faulty, ConsumerIsNotBlamedForAnOutage) {
  Poll(2, write);
  log.reachable = false;
  Run(1h);
  log.reachable = true;
  Poll(3, write);
  EXPECT_EQ(statuses, (Statuses{kOk, kUnknown}));
}

TEST_F(Faulty, FlappingBrokerDoesNotHideAStall) {
  const Step flap = [&] { write(), log.reachable ^= Every(10s); };
  EXPECT_LE(RunUntil(kStalled, flap), 2 * kInTime);
}

TEST_F(Faulty, RewindIsCountedAndIsNoError) {
  Commit() = 0;
  Poll();
  Run(5min, [&] { write(), Commit() = std::min(log.end, Commit() + 50); });
  EXPECT_EQ(Reported().rewinds, 1);
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(Faulty, RareCommitsAreExcusedOnceSeenTwiceButTheirEndIsNot) {
  SetMembers({});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  Log& quiet = Partition(0, "rules");
  const Step job = [&] {
    write();
    if (random() % 5000 == 0) quiet.Write(5);
    if (Every(10min)) Commit() = log.end, Commit(0, "rules") = quiet.end;
  };
  Run(25min, job);
  statuses.clear();
  Run(12h, job);
  EXPECT_EQ(statuses, Statuses{kOk});
  EXPECT_LE(RunUntil(kStopped, write), 16min);
}

TEST(WarmUp, OldBacklogIsUnknownUntilItMovesOrHasWaited) {
  Simulation kafka;
  kafka.Partition().Write(100);
  kafka.Commit() = kafka.Commit(0, kTopic, "alive") = 10;
  kafka.Pass(3h);
  kafka.Poll(2);
  EXPECT_EQ(kafka.statuses, Statuses{kUnknown});
  kafka.Commit(0, kTopic, "alive") = 100;
  kafka.Poll();
  EXPECT_EQ(kafka.Reported("alive").status, kOk);
  EXPECT_LE(kafka.RunUntil(kStopped), kStallAfter);
}

TEST(WarmUp, OneLateCommitIsNoCommitInterval) {
  Simulation kafka;
  kafka.Commit() = kafka.Partition().end;
  kafka.Poll();
  const auto write = [&] { kafka.Partition().Write(); };
  kafka.Run(1h, write);
  kafka.Commit() = kafka.Partition().end;
  EXPECT_LE(kafka.RunUntil(kStopped, write), kInTime);
}

TEST(WarmUp, WhatCannotBeMeasuredIsUnknownAndSaysWhy) {
  Simulation kafka;
  kafka.Partition().Write(5);
  kafka.SetMembers({Owning("a", {0})});
  kafka.Group("far").reachable = false;
  kafka.Poll();
  EXPECT_EQ(kafka.statuses, Statuses{kUnknown});
  EXPECT_EQ(kafka.Reported().reason, "it reads orders but has not committed");
  EXPECT_EQ(kafka.Reported("far").reason, "its commits could not be read");
}

TEST_F(Transactional, MarkerIsLagButNoWaitAndNoLoss) {
  log.WriteTransaction(1);
  ++Commit();
  Run(1h);
  EXPECT_EQ(Lag().lag_sum, 1);
  EXPECT_EQ(Lag().seconds, 0.0);
  EXPECT_EQ(FlagsOf(Lag()), Flagged{});
  EXPECT_EQ(fetches, 1);
  log.DeleteBefore(log.end);
  Poll();
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(Transactional, MarkerDeletedBeforeAnyoneLookedIsNoLoss) {
  log.WriteTransaction(1);
  ++Commit();
  log.DeleteBefore(log.end);
  Run(1h);
  EXPECT_EQ(Lag().lost_offsets, 0);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"trailing", 1}}));
  log.WriteTransaction(5);
  Poll();
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(Transactional, OneRealRecordDeletedUnreadIsALoss) {
  log.Write();
  Run(1min);
  log.DeleteBefore(log.end);
  Poll();
  EXPECT_EQ(Lag().lost_offsets, 1);
}

TEST_F(Transactional, OneRealRecordLeftUnreadIsAStall) {
  log.Write();
  EXPECT_LE(RunUntil(kStalled), kInTime);
  EXPECT_NEAR(*Lag().seconds, log.Wait(Commit()), 10);
  EXPECT_EQ(fetches, 1);
}

TEST_F(Transactional, WithDescribeAloneShortBacklogIsSetAsideUntilItGrows) {
  may_read = false;
  log.Write();
  Run(1h);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"trailing", 1}}));
  EXPECT_FALSE(Lag().seconds);
  log.reachable = false;
  Run(2min);
  log.reachable = true;
  EXPECT_EQ(statuses, (Statuses{kOk, kUnknown}));

  Run(kStallAfter, write);
  EXPECT_EQ(Reported().status, kOk);
  EXPECT_NEAR(*Lag().seconds, 120, 10);
  EXPECT_NEAR(*Lag().seconds, log.Wait(Commit()), *Lag().uncertainty_seconds + 0.01);
  Poll(1, write);
  EXPECT_EQ(Reported().status, kStalled);
  EXPECT_NEAR(*Lag().seconds, log.Wait(Commit()), 10);
}

TEST_F(Transactional, RestsOnMarkersAreNoRhythm) {
  may_read = false;
  for (int hour = 0; hour < 4; ++hour) {
    log.WriteTransaction(10);
    Commit() = log.end - 1;
    Run(1h);
  }
  EXPECT_LE(RunUntil(kStalled, write), kInTime);
}

TEST_F(Transactional, OpenTransactionIsNotTheConsumersFault) {
  log.open_from = log.end;
  Run(14min, write);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"open_transaction", 1}}));
  EXPECT_NEAR(*Lag().seconds, 840, 10);
  EXPECT_EQ(statuses, Statuses{kOk});
  log.open_from.reset();
  const Duration took = RunUntil(kStalled);
  EXPECT_GE(took, kStallAfter);
  EXPECT_LE(took, kInTime);
}

TEST_F(Transactional, OpenTransactionExcusesNoBacklogBeforeIt) {
  log.Write(2);
  log.open_from = log.end;
  EXPECT_LE(RunUntil(kStalled, write), kInTime);
}

TEST_F(GroupRules, LaterTableOverridesAnEarlierOne) {
  settings.group_rules = {
      {.match = Matching("."), .stall_after = 1h, .labels = {{"team", "core"}, {"tier", "2"}}},
      {.match = Matching("^billing$"), .stall_after = 30s, .labels = {{"team", "payments"}}},
      {.match = Matching("other"), .stall_after = 2h, .labels = {{"tier", "9"}}}};
  EXPECT_EQ(RunUntil(kStalled, write), 40s);
  EXPECT_EQ(*Reported().labels, (Labels{{"team", "payments"}, {"tier", "2"}}));
  settings.group_rules.clear();
  Poll();
  EXPECT_EQ(Reported().labels, nullptr);
  EXPECT_EQ(Reported().status, kOk);
}

TEST_F(GroupRules, LimitOnSecondsAppliesWhateverTheTrend) {
  const Step behind = [&] { write(), Commit() = std::max(Commit(), log.OffsetAged(50s)); };
  Run(10min, behind);
  EXPECT_EQ(Reported().status, kOk);
  settings.group_rules = {{.match = Matching(""), .behind_after = 30s}};
  Poll(1, behind);
  EXPECT_EQ(Reported().status, kFallingBehind);
  EXPECT_EQ(Reported().reason, "it is more than 30s behind on orders");
}

class Rebalances : public testing::Test, public Simulation {
 protected:
  using enum EpochEvent::Kind;

  void Start(RebalanceSource from, std::vector<Member> members) {
    source = from;
    SetMembers(std::move(members));
    Poll(2);
  }
  void Logs(EpochEvent::Kind kind, Maybe<std::int32_t> epoch) {
    events.push_back({.group = kGroup, .kind = kind, .epoch = epoch, .written = now.wall});
  }
  void Settles(std::int32_t generation, std::vector<Member> members, Duration state_age = 5ms) {
    SetMembers(std::move(members));
    Logs(kClassic, generation);
    events.back().membership = std::make_shared<const Membership>(*Group().membership);
    events.back().state_changed = now.wall - state_age;
  }
  std::int64_t Count() {
    Poll();
    return *Reported().rebalances;
  }
  static Member Static(const std::string& id) {
    return {.id = id, .instance_id = "pod-0", .assignments = {{kTopic, {0, 1}}}};
  }

  const std::vector<Member> one = {Owning("a", {0, 1})};
  const std::vector<Member> two = {Owning("a", {0}), Owning("b", {1})};
};

TEST_F(Rebalances, LogShowsAVisitBetweenTwoPolls) {
  Start(RebalanceSource::kLog, one);
  Settles(8, two);
  Settles(9, one);
  EXPECT_EQ(Count(), 2);
  const auto& recent = *Reported().recent_rebalances;
  ASSERT_EQ(recent.size(), 2);
  EXPECT_EQ(recent[0].joined, std::vector<std::string>{"b"});
  EXPECT_EQ(recent[1].left, std::vector<std::string>{"b"});
  EXPECT_EQ(recent[1].partitions_moved, 1);
}

TEST_F(Rebalances, GenerationsThatLeftNoRecordCountToo) {
  Start(RebalanceSource::kLog, one);
  Settles(8, two);
  Settles(12, one);
  EXPECT_EQ(Count(), 5);
}

TEST_F(Rebalances, StaticMembersReturnIsNone) {
  for (const auto from : {RebalanceSource::kPoll, RebalanceSource::kLog}) {
    Start(from, {Static("first")});
    for (const char* id : {"second", "third"}) {
      Settles(8, {Static(id)}, 1h);
      if (from == RebalanceSource::kPoll) events.clear();
      EXPECT_EQ(Count(), 0);
    }
  }
}

TEST_F(Rebalances, StaticGroupThatKeepsItsSharesHasRebalancedAllTheSame) {
  Start(RebalanceSource::kLog, {Static("first")});
  Settles(8, {Static("first")});
  EXPECT_EQ(Count(), 1);
}

TEST_F(Rebalances, ConversionThereAndBackCarriesTheNumberOver) {
  Start(RebalanceSource::kLog, {});
  Settles(8, one);
  Logs(kClassic, std::nullopt);
  Logs(kConsumer, 8);
  Logs(kConsumer, 9);
  Logs(kConsumer, std::nullopt);
  Settles(9, one);
  Settles(10, one);
  EXPECT_EQ(Count(), 3);
}

TEST_F(Rebalances, TakeoverOfAnEmptyGroupIsOne) {
  Start(RebalanceSource::kLog, one);
  Settles(2, {});
  Logs(kClassic, std::nullopt);
  Logs(kConsumer, 2);
  EXPECT_EQ(Count(), 2);
  Logs(kConsumer, 3);
  Logs(kConsumer, std::nullopt);
  Settles(0, {});
  Settles(1, one);
  EXPECT_EQ(Count(), 4);
}

TEST_F(Rebalances, EpochGetsItsMembersFromTheNextPoll) {
  Group().protocol = kConsumerProtocol;
  Start(RebalanceSource::kLog, one);
  Logs(kConsumer, 5);
  SetMembers(two);
  EXPECT_EQ(Count(), 1);
  EXPECT_EQ(Reported().recent_rebalances->back().joined, std::vector<std::string>{"b"});
}

TEST_F(Rebalances, PollsCountWhatTheySee) {
  Start(RebalanceSource::kPoll, one);
  SetMembers(two, GroupState::kRebalancing);
  EXPECT_EQ(Count(), 0);
  SetMembers(two);
  EXPECT_EQ(Count(), 1);
  SetMembers({});
  EXPECT_EQ(Count(), 2);
  EXPECT_EQ(Reported().member_counters->joined, 1);
  EXPECT_EQ(Reported().member_counters->left, 2);
  EXPECT_EQ(Reported().member_counters->partition_moves, 1);
}

TEST_F(Rebalances, NoneCountsTwiceWhenTheSourceChanges) {
  Start(RebalanceSource::kLog, one);
  Settles(8, two);
  SetMembers(two, GroupState::kRebalancing);
  EXPECT_EQ(Count(), 1);
  source = RebalanceSource::kPoll;
  SetMembers(two);
  EXPECT_EQ(Count(), 1);
  SetMembers(one);
  EXPECT_EQ(Count(), 2);
  source = RebalanceSource::kLog;
  EXPECT_EQ(Count(), 2);
  Settles(10, two);
  EXPECT_EQ(Count(), 3);
}

TEST_F(Rebalances, NewGroupsSeriesStartsAtZero) {
  source = RebalanceSource::kLog;
  Poll();
  Settles(1, one);
  EXPECT_EQ(Count(), 0);
  EXPECT_EQ(Count(), 1);
}

TEST_F(Rebalances, WithoutASourceThereIsNoCount) {
  Start(RebalanceSource::kNone, one);
  EXPECT_FALSE(Reported().rebalances);
}

TEST_F(Rebalances, ListOfRecentOnesIsBounded) {
  Start(RebalanceSource::kLog, one);
  for (int generation = 1; generation <= 100; ++generation) Settles(generation, one);
  EXPECT_EQ(Count(), 100);
  EXPECT_EQ(Reported().recent_rebalances->size(), RebalanceHistory::kRecent);
}

}  // namespace
}  // namespace lagwatch::lag
