// Lag in offsets and in seconds, and what it costs to know.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "running_group.h"

namespace lagwatch::lag {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

class OffsetLag : public testing::Test, public Simulation {
 protected:
  using Simulation::Run;
  Log& log = Partition();
};

class LagInSeconds : public OffsetLag {
 protected:
  // Within the target, and within its own uncertainty.
  void ExpectTrue(PartitionId id = 0, const std::string& group = kGroup) {
    const double truth = Partition(id).Wait(Commit(id, kTopic, group));
    const TopicLag& lag = Lag(kTopic, group);
    ASSERT_TRUE(lag.seconds) << group;
    EXPECT_NEAR(*lag.seconds, truth, std::max(10.0, truth / 50)) << group;
    EXPECT_NEAR(*lag.seconds, truth, *lag.uncertainty_seconds + 0.01) << group;
  }

  const Step write = [this] { log.Write(); };
};

using Cost = LagInSeconds;
using Forecast = LagInSeconds;

TEST_F(OffsetLag, IsSummedOverPartitionsAndTopics) {
  log.Write(50);
  Partition(1).Write(30);
  Partition(0, "refunds").Write(9);
  Commit(0) = 8;
  Commit(1) = 25;
  Commit(0, "refunds") = 0;
  Poll();
  EXPECT_EQ(Lag().partitions[0].lag, 42);
  EXPECT_EQ(Lag().lag_sum, 47);
  EXPECT_EQ(Lag().lag_max, 42);
  EXPECT_EQ(Lag().committed_sum, 33);
  EXPECT_EQ(Reported().lag_sum, 56);
  EXPECT_EQ(Reported().lag_max, 42);
}

TEST_F(OffsetLag, SumsStopAtTheLargestNumber) {
  constexpr OffsetCount kLargest = std::numeric_limits<OffsetCount>::max();
  const auto set_logs = [&](std::int64_t start, std::int64_t end, std::int64_t commit) {
    for (const char* topic : {kTopic, "refunds", "rules"}) {
      for (const PartitionId id : {0, 1, 2}) {
        Partition(id, topic).start = start;
        Partition(id, topic).end = end;
        Commit(id, topic) = commit;
      }
    }
    Poll();
  };
  set_logs(0, 1, 0);
  set_logs(kLargest - 1, kLargest, 0);
  EXPECT_EQ(Lag().lag_sum, kLargest);
  EXPECT_EQ(Lag().lost_offsets, kLargest);
  EXPECT_EQ(Lag().produce_rate, static_cast<double>(kLargest) / 10);
  EXPECT_EQ(Reported().lag_sum, kLargest);
  set_logs(kLargest - 1, kLargest, kLargest - 1);
  EXPECT_EQ(Lag().committed_sum, kLargest);
  EXPECT_EQ(Reported().lag_sum, 9);
}

TEST_F(OffsetLag, OwnedPartitionWithoutACommitHasNoNumbers) {
  log.Write(50);
  Partition(1).Write(50);
  Commit(0) = 8;
  SetMembers({Owning("a", {0, 1})});
  Poll();
  EXPECT_FALSE(Lag().partitions[1].committed);
  EXPECT_FALSE(Lag().partitions[1].lag);
  EXPECT_EQ(Lag().lag_sum, 42);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"uncommitted", 1}}));
}

TEST_F(OffsetLag, CommitPastTheEndIsNoLagAndNoAge) {
  Commit() = 100;
  Poll();
  EXPECT_EQ(Lag().lag_sum, 0);
  EXPECT_FALSE(Lag().seconds);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"ahead_of_log", 1}}));
  EXPECT_EQ(Reported().status, Status::kUnknown);
}

TEST_F(OffsetLag, AbsurdCommitsAndAssignmentsBreakNothing) {
  constexpr auto kLargest = std::numeric_limits<std::int64_t>::max();
  Partition(1).Write(5);
  Commit(0) = Commit(1) = 0;
  SetMembers({Owning("a", {-7, 0, 1, 99})});
  Poll(2);
  for (const PartitionId id : {0, 1}) {
    Commit(id) = kLargest;
    Poll();
  }
  EXPECT_EQ(Lag().committed_sum, kLargest);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"ahead_of_log", 2}, {"uncommitted", 2}}));
}

TEST_F(OffsetLag, OnlyAGroupWithMembersHasUnownedPartitions) {
  Commit(0) = Partition(0).end;
  Commit(1) = Partition(1).end;
  Poll();
  EXPECT_EQ(FlagsOf(Lag()), Flagged{});
  SetMembers({Owning("a", {0}), Owning("b", {}), Owning("c", {})});
  Poll();
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"unowned", 1}}));
  EXPECT_EQ(Reported().idle_members, 2);

  SetMembers({Owning("a", {}), Owning("b", {}), Owning("c", {})}, GroupState::kRebalancing);
  Poll();
  EXPECT_EQ(FlagsOf(Lag()), Flagged{});
  EXPECT_EQ(Reported().idle_members, 2);
  EXPECT_EQ(Lag().lag_sum, 0);
}

TEST_F(OffsetLag, UnownedCommitsCanBeHiddenButNotThoseOfADeadGroup) {
  settings.scope.unowned_offsets = false;
  log.Write(5);
  Partition(1).Write(10);
  Commit(0) = Commit(1) = 1;
  SetMembers({Owning("a", {0})});
  Poll();
  EXPECT_EQ(Lag().lag_sum, 4);
  SetMembers({});
  Poll();
  EXPECT_EQ(Lag().lag_sum, 13);
}

TEST_F(OffsetLag, ResultThatCannotBeRefreshedIsFlaggedAndThenWithdrawn) {
  SetMembers({Owning("a", {0})});
  for (bool* reachable : {&log.reachable, &Group().reachable}) {
    log.Write(50);
    Commit() = log.end - 42;
    log.DeleteBefore(log.end - 40);
    Poll(2);
    *reachable = false;
    Run(settings.poll.stale_after);
    EXPECT_EQ(Lag().lag_sum, 42);
    EXPECT_EQ(Lag().lost_offsets, 2);
    EXPECT_EQ(Lag().uncertainty_seconds, kInfinity);
    EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"behind_log", 1}, {"unknown", 1}}));
    Poll();
    EXPECT_FALSE(Lag().lag_sum);
    EXPECT_FALSE(Lag().seconds);
    EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"unknown", 1}}));
    EXPECT_EQ(Reported().status, Status::kUnknown);
    *reachable = true;
  }
}

TEST_F(OffsetLag, DeletedTopicAndGroupGoAtOnce) {
  Commit() = 0;
  Poll();
  topics.clear();
  Poll();
  EXPECT_TRUE(report.topics.empty());
  EXPECT_TRUE(Reported().topics.empty());
  groups.clear();
  Poll();
  EXPECT_TRUE(report.groups.empty());
}

TEST_F(LagInSeconds, RecreatedTopicStartsAfresh) {
  log.Write(100);
  Commit() = 50;
  Run(1h);
  topics.clear();
  Partition().Write(200);
  Commit() = 10;
  Poll(2);
  ExpectTrue();
  EXPECT_EQ(Reported().rewinds, 0);
  EXPECT_FALSE(Lag().last_progress);
}

TEST_F(LagInSeconds, OffsetsUsedAgainAfterATruncationAreDatedAgain) {
  Commit() = 600;
  Run(1h, write);
  log.Truncate(600);
  Poll();
  Poll(3, write);
  ExpectTrue();
}

TEST_F(LagInSeconds, IsExactlyZeroOnASilentTopic) {
  log.Write(10);
  Commit() = 10;
  after_each_poll = [&] {
    ASSERT_EQ(Lag().seconds, 0.0);
    ASSERT_EQ(Lag().uncertainty_seconds, 0.0);
  };
  Run(3h);
  EXPECT_EQ(statuses, Statuses{Status::kOk});
  EXPECT_EQ(probes + fetches, 0);
}

TEST_F(LagInSeconds, RecordAfterAnHourOfSilenceIsSecondsOld) {
  Commit() = 0;
  Run(1h);
  Pass(9s);
  log.Write();
  Pass(1s);
  PollNow();
  ExpectTrue();
  EXPECT_EQ(statuses, Statuses{Status::kOk});
}

TEST_F(LagInSeconds, RisesASecondASecondForHoursWhileAConsumerStands) {
  Run(5min, [&] { log.Write(), Commit() = log.end; });
  Poll(2, write);
  after_each_poll = [&, last = *Lag().seconds]() mutable {
    ASSERT_NEAR(*Lag().seconds - last, 10, 0.01);
    last = *Lag().seconds;
  };
  Run(2h, write);
  EXPECT_NEAR(*Lag().seconds, 7220, 10);
  EXPECT_LE(*Lag().uncertainty_seconds, 10);
  EXPECT_EQ(probes, 0);
}

TEST_F(LagInSeconds, DayOldBacklogIsDatedByTheSecondPollWithDescribeAlone) {
  may_read = false;
  Pass(48h, write, 1min);
  Commit() = log.OffsetAged(24h);
  Pass(5min, [&] { log.Write(100); });
  Poll(1, write);
  EXPECT_FALSE(Lag().seconds) << "nothing is known yet, and that is not zero";
  Poll(1, write);
  ExpectTrue();
  EXPECT_LE(probes, 16);
}

TEST_F(LagInSeconds, ManyGroupsOnOnePartitionAreAllDatedByTheThirdPoll) {
  Pass(7 * 24h, write, 1min);
  for (int i = 0; i < 200; ++i)
    Commit(0, kTopic, std::to_string(i)) = log.OffsetAged(FromSeconds(300 * std::pow(1.038, i)));
  Poll(3);
  for (const auto& [name, group] : groups) ExpectTrue(0, name);
}

TEST_F(LagInSeconds, FollowsAConsumerThatRacesThroughOldBursts) {
  Pass(24h, [&] { log.Write(100); }, 17min);
  Commit() = 0;
  const Step race = [&] { Commit() = std::min(log.end, Commit() + 23); };
  Poll(2, race);
  after_each_poll = [&] { ExpectTrue(); };
  Run(10min, race);
  EXPECT_EQ(Lag().seconds, 0.0);
}

TEST_F(LagInSeconds, UndatedPartitionIsNotHiddenByAnothersZero) {
  log.Write(50);
  Pass(1h);
  Commit(0) = Commit(1) = Partition(1).end;
  Poll();
  EXPECT_FALSE(Lag().seconds);
}

TEST_F(LagInSeconds, CompactedGapGivesTheAgeOfTheFirstSurvivor) {
  Topic().retention.compacts = true;
  Pass(10h, write, 1min);
  Commit() = 100;
  log.Compact(50, 400);
  Poll(2);
  EXPECT_NEAR(*Lag().seconds, log.Wait(100), *Lag().uncertainty_seconds);
  Poll();
  ExpectTrue();
  log.Compact(400, 500);
  Poll(3);
  ExpectTrue();
  EXPECT_EQ(Lag().lost_offsets, 0);
}

TEST_F(LagInSeconds, WithDescribeAloneTheUncertaintyCoversACompactedGap) {
  may_read = false;
  Pass(10h, write, 1min);
  Commit() = 100;
  log.Compact(50, 400);
  Poll(3);
  EXPECT_NEAR(*Lag().seconds, log.Wait(100), *Lag().uncertainty_seconds + 0.01);
  EXPECT_LT(*Lag().uncertainty_seconds, Seconds(7h));
}

TEST(WrongStamps, NeverOverruleWhatWasWatched) {
  const std::function<WallTime(WallTime)> clocks[] = {
      [](WallTime time) { return time + 24h; },  [](WallTime time) { return time + 1min; },
      [](WallTime time) { return time - 1min; }, [](WallTime time) { return time - 24h; },
      [](WallTime) { return WallTime(5s); },     [](WallTime) { return WallTime(-1ms); },
      [](WallTime) { return WallTime::max(); }};
  for (const auto& clock : clocks) {
    SCOPED_TRACE(&clock - clocks);
    Simulation kafka;
    Log& log = kafka.Partition();
    log.stamp = clock;
    const auto write = [&] { log.Write(); };
    kafka.Commit() = 0;
    kafka.Poll();
    kafka.Run(10min, write);
    EXPECT_NEAR(*kafka.Lag().seconds, 600, 10);

    // Across a time in which nothing was watched, only the stamps could say more.
    log.reachable = false;
    kafka.Run(10min, write);
    log.reachable = true;
    kafka.Commit() = log.OffsetAged(5min);
    kafka.Poll(3, write);
    EXPECT_NEAR(*kafka.Lag().seconds, log.Wait(kafka.Commit()), *kafka.Lag().uncertainty_seconds);
    EXPECT_LT(*kafka.Lag().uncertainty_seconds, 620);
  }
}

TEST_F(LagInSeconds, BacklogWithoutUsableStampsHasOnlyALowerBound) {
  log.stamp = [](WallTime) { return WallTime(5s); };
  Pass(1h, write);
  Commit() = 10;
  Run(70s);
  EXPECT_EQ(Lag().seconds, 60.0);
  EXPECT_EQ(Lag().uncertainty_seconds, kInfinity);
  EXPECT_LE(probes, 2);
}

TEST_F(LagInSeconds, RecordFromTheFutureDoesNotSpoilTheOnesBeforeIt) {
  Pass(2h, write, 10s);
  log.stamp = [](WallTime time) { return time + 24h; };
  log.Write();
  log.stamp = {};
  Pass(10h, write, 10s);
  Commit() = 360;
  Poll(3);
  ExpectTrue();
}

TEST_F(LagInSeconds, SteppedWallClockChangesNoAge) {
  Commit() = 0;
  Poll();
  Run(5min, write);
  now.wall -= 3h;
  Run(1min, write);
  ExpectTrue();
}

TEST_F(Cost, HealthyGroupsNeedNoQuestionsEvenBesideALaggard) {
  const Step work = [&] {
    log.Write(3);
    Commit() = log.OffsetAged(2s);
    Commit(0, kTopic, "five minutes behind") = log.OffsetAged(5min);
    if (Every(10min)) Commit(0, kTopic, "checkpoints") = log.end;
    Commit(0, kTopic, "an hour behind") = log.OffsetAged(1h);
  };
  Pass(2h, work);
  Run(90min, work);
  probes = fetches = 0;
  after_each_poll = [&] {
    for (const auto& [name, group] : groups) ExpectTrue(0, name);
  };
  Run(1h, work);
  EXPECT_LE(probes, 36) << "of 360 polls";
  EXPECT_EQ(fetches, 0);
}

TEST_F(Cost, ReaderNearTheEndTakesOneProbeAtAColdStart) {
  Pass(1h, write);
  Commit() = log.end - 5;
  PollNow();
  EXPECT_EQ(probes, 1);
}

TEST_F(Cost, EmptiedPartitionsAreNotProbed) {
  for (PartitionId id = 0; id < 200; ++id) {
    Partition(id).Write(20);
    Partition(id).DeleteBefore(20);
    Commit(id) = 10;
  }
  Poll(5);
  EXPECT_EQ(probes + fetches, 0);
  EXPECT_EQ(Lag().lost_offsets, 2000);
}

TEST_F(Cost, BudgetHoldsForEachBrokerAndTheRestFollows) {
  settings.poll.probe_budget = 25;
  for (PartitionId id = 0; id < 20; ++id) {
    Partition(id).leader = BrokerId{1 + (id % 2)};
    Commit(id, kTopic, std::to_string(id)) = std::int64_t{10} * id;
  }
  Pass(
      6h,
      [&] {
        for (auto& [id, each] : Topic().partitions) each.Write();
      },
      1min);
  Poll();
  for (const BrokerId broker : {BrokerId{1}, BrokerId{2}}) {
    EXPECT_EQ(std::ranges::count_if(asked,
                                    [&](const Question& question) {
                                      return question.leader == broker &&
                                             question.kind == Question::Kind::kFirstAtTime;
                                    }),
              25);
  }
  Poll(5);
  for (PartitionId id = 0; id < 20; ++id) ExpectTrue(id, std::to_string(id));
}

TEST_F(Cost, MostUncertainPartitionGoesFirst) {
  Pass(6h, [&] { log.Write(), Partition(1).Write(); }, 1min);
  settings.group_rules = {{.match = Matching(""), .partial_topics = Matching("")}};
  Commit(0) = 100;
  settings.poll.probe_budget = 3;
  Poll();
  Commit(1) = 100;
  settings.poll.probe_budget = 0;
  Poll();
  settings.poll.probe_budget = 1;
  Poll();
  const auto probe = std::ranges::find(asked, Question::Kind::kFirstAtTime, &Question::kind);
  ASSERT_NE(probe, asked.end());
  EXPECT_EQ(probe->partition, 1);
}

TEST_F(Cost, BrokerThatIsDownOrSilentIsLeftAlone) {
  Pass(1h, write);
  Commit() = 10;
  down = {log.leader};
  Poll();
  EXPECT_TRUE(asked.empty());
  down.clear();
  loses_answer = [] { return true; };
  Poll();
  EXPECT_EQ(asked.size(), 1);
}

TEST_F(Cost, FetchesHaveACapAndAreNotRepeated) {
  constexpr PartitionId kPartitions = ProbePlanner::kFetchesPerPoll + 20;
  for (PartitionId id = 0; id < kPartitions; ++id) {
    Partition(id).WriteTransaction(1);
    Commit(id) = Commit(id, kTopic, "audit") = 1;
  }
  Poll();
  EXPECT_EQ(fetches, ProbePlanner::kFetchesPerPoll);
  Poll(10);
  EXPECT_EQ(fetches, kPartitions) << "one serves both groups";
}

TEST(Timeline, StaysSmallHoweverLongItIsFed) {
  for (const Maybe<Offset> reader : {Maybe<Offset>(), Maybe(Offset{0})}) {
    Timeline timeline;
    Precision precision{.interval = 10s};
    for (std::int64_t poll = 0; poll < 8640; ++poll) {
      const Instant now = precision.now.steady += 10s;
      timeline.Observe(Offset{poll * 100}, now, now, precision);
      timeline.Thin(Offset{0}, reader, precision);
      ASSERT_LE(timeline.Size(), reader ? Timeline::kFinePoints : Timeline::kCoarsePoints + 1);
    }
    const Arrival arrival = timeline.Locate(Offset{432'000}, precision);
    EXPECT_LE(arrival.earliest, precision.now.steady - 12h + 10s);
    EXPECT_GE(arrival.latest, precision.now.steady - 12h + 10s);
  }
}

TEST_F(Forecast, CatchUpTimeFollowsFromTheRatesWhileLagShrinks) {
  log.Write(6000);
  Commit() = 0;
  Run(2min, [&] { log.Write(10), Commit() += 30; });
  EXPECT_EQ(Lag().produce_rate, 10.0);
  EXPECT_EQ(Lag().consume_rate, 30.0);
  EXPECT_EQ(Lag().catchup_seconds, 180.0);
  EXPECT_EQ(Lag().last_progress, now.wall);
  Run(40s, [&] { log.Write(10); });
  EXPECT_FALSE(Lag().catchup_seconds);
  Run(2min, [&] { log.Write(10), Commit() += 10; });
  EXPECT_FALSE(Lag().catchup_seconds);
}

TEST_F(Forecast, HeadroomIsWhatRetentionLeavesTheOldestUnreadRecord) {
  Topic().retention.deletes_after = 2h;
  Commit() = 0;
  Poll();
  EXPECT_FALSE(Lag().retention_headroom_seconds) << "no backlog";
  Run(90min, write);
  EXPECT_NEAR(*Lag().retention_headroom_seconds, 1800, 10);
  Run(1h);
  EXPECT_EQ(Lag().retention_headroom_seconds, 0.0);
  Topic().retention = {};
  Run(10min);
  EXPECT_FALSE(Lag().retention_headroom_seconds);
}

}  // namespace
}  // namespace lagwatch::lag
