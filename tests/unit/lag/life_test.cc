// A group's life: scheduled, abandoned, moved on, crashing, gone. And what a restart does to it.
#include <random>

#include "running_group.h"

namespace lagwatch::lag {
namespace {

class Life : public RunningGroup {
 protected:
  // A job that joins at the start of each period, and leaves after `run`.
  Step Job(Duration period, Duration run) {
    return [this, period, run] {
      log.Write();
      const bool running = now.steady.time_since_epoch() % period < run;
      if (running == Group().membership->members.empty())
        SetMembers(running ? std::vector{Owning("job", {0})} : std::vector<Member>{});
      if (running) Commit() = log.end;
    };
  }

  [[nodiscard]] bool IsReported() const {
    return std::ranges::contains(report.groups, kGroup, &GroupReport::name);
  }
  [[nodiscard]] Usage GetUsage() const { return Reported().life.usage; }

  const Step trickle = [this] { log.Write(); };
};

using Restarted = Life;
using Words = Life;

TEST_F(Life, ServiceEarnsTrustByRunningAndKeepsItWhenItDies) {
  EXPECT_EQ(GetUsage(), Usage::kBrief);
  Run(6min, keep_up);
  EXPECT_EQ(GetUsage(), Usage::kContinuous);
  SetMembers({});
  const WallTime died = now.wall;
  Run(1h, trickle);
  EXPECT_EQ(GetUsage(), Usage::kContinuous);
  EXPECT_EQ(Reported().life.active_until, died + 24h);
  EXPECT_EQ(Reported().standstill->status, kStopped);
}

TEST_F(Life, ConsoleConsumerIsNeverReliedOn) {
  Group("console-consumer-4711").membership = *Group().membership;
  Group("peek").membership =
      Membership{GroupState::kStable, {{.id = "x", .client_id = "console-consumer"}}};
  Run(1h, keep_up);
  for (const char* name : {"console-consumer-4711", "peek"}) {
    EXPECT_EQ(Reported(name).life.usage, Usage::kNone);
    EXPECT_FALSE(Reported(name).unmeasured);
  }
}

TEST_F(Life, PausesOfAJobAreExcusedOnceSeenAndAMissedTurnIsNot) {
  for (const auto& [period, run] :
       {std::pair<Duration, Duration>{270s, 100s}, {1h, 5min}, {6h, 40min}}) {
    SCOPED_TRACE(Seconds(period));
    const Step job = Job(period, run);
    Restart();
    Run(3 * period + 10min, job);
    statuses.clear();
    Run(3 * period, job);
    EXPECT_EQ(statuses, Statuses{kOk});
    EXPECT_EQ(GetUsage(), Usage::kScheduled);
    EXPECT_NEAR(Seconds(*Reported().life.usual_pause), Seconds(period - run), 20);

    while (Group().membership->members.empty()) Poll(1, job);
    SetMembers({});
    Run((period - run) * 3 / 2 + 40s, trickle);
    EXPECT_EQ(Reported().status, kStopped);
  }
}

TEST_F(Life, JobThatLosesItsTurnToAnOutageGetsAnother) {
  const Step job = Job(10min, 1min);
  Run(1h, job);
  while (now.steady.time_since_epoch() % 10min < 8min) Poll(1, job);
  log.reachable = Group().reachable = false;
  Run(4min);
  log.reachable = Group().reachable = true;
  statuses.clear();
  Run(1h, job);
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(Life, MissedTurnsDoNotExcuseTheNextButWeekendsDo) {
  Pauses hourly;
  Pauses nightly;
  Instant time;
  for (const int turns : {1, 1, 1, 1, 3, 1, 1, 1, 1, 3, 1}) {
    hourly.Note({.ended = time += turns * 24h, .length = turns * 1h});
    nightly.Note({.ended = time, .length = turns * 24h});
  }
  EXPECT_EQ(hourly.Usual(), 1h);
  EXPECT_EQ(nightly.Usual(), 72h);
}

TEST_F(Life, ServiceWithOutagesOfLikeLengthHasNoHabit) {
  for (const Duration run : {30min, 12min, 20min, 8min}) {
    Run(run, keep_up);
    EXPECT_LE(RunUntil(kStalled, write), kInTime);
    Run(20min, write);
  }
}

TEST_F(Life, StuckPartitionDoesNotStretchThePausesOfTheOthers) {
  SetMembers({});
  Commit(1) = Partition(1).end;
  const Step work = [&] {
    write(), Partition(1).Write();
    if (Every(130s)) Commit(0) = log.end;
  };
  Restart();
  Run(30min, [&] { work(), Commit(1) = Every(130s) ? Partition(1).end : Commit(1); });
  RunUntil(kStalled, work);
  EXPECT_EQ(Changes(3h, work), std::vector{kStalled});
}

TEST_F(Life, OutagesFarApartAreNoHabit) {
  for (int outage = 0; outage < 3; ++outage) {
    EXPECT_LE(RunUntil(kStalled, write), kInTime);
    Run(8min, write);
    Run(70min + (outage * 20min), keep_up);
  }
}

TEST_F(Life, OneOutageThatEndsPartitionByPartitionIsNoHabit) {
  Commit(1) = Partition(1).end;
  const Step write_both = [&] { write(), Partition(1).Write(); };
  Run(30min, write_both);
  Poll(1, [&] { write_both(), Commit(0) = log.end; });
  Poll(20, [&] { write_both(), Commit(0) = log.end, Commit(1) = Partition(1).end; });
  EXPECT_FALSE(Reported().life.usual_pause);
}

TEST_F(Life, GroupFoundAbandonedIsInactiveWithAllItsNumbers) {
  SetMembers({});
  Pass(72h, trickle, 1min);
  Commit(0, kTopic, "overtaken") = 0;
  log.DeleteBefore(100);
  Restart();
  Run(10min, trickle);
  EXPECT_EQ(statuses, (Statuses{kUnknown, kInactive}));
  EXPECT_EQ(Lag().lag_sum, log.end - Commit());
  EXPECT_NEAR(*Reported().seconds, Seconds(72h), Seconds(2h));
  EXPECT_FALSE(Lag().ignored);
  EXPECT_FALSE(Lag().late);
  EXPECT_EQ(Lag(kTopic, "overtaken").lost_offsets, 100);
  EXPECT_EQ(GetUsage(), Usage::kNone);

  SetMembers({Owning("a", {0})});
  Poll(1, keep_up);
  EXPECT_EQ(Reported().status, kOk);
}

TEST_F(Life, StoppedGroupBecomesInactiveUnlessItIsExpected) {
  settings.thresholds.inactive_after = 1h;
  settings.group_rules = {{.match = Matching("^audit$"), .expected = true}};
  Commit(0, kTopic, "audit") = Commit();
  SetMembers({});
  EXPECT_EQ(Changes(70min, trickle), (std::vector{kOk, kStopped, kInactive}));
  EXPECT_EQ(Reported("audit").status, kStopped);
  EXPECT_EQ(Reported("audit").life.usage, Usage::kExpected);
}

TEST_F(Life, TopicThatWasLeftDaysAgoIsIgnoredAndAStallElsewhereIsNot) {
  Commit(0, "orders-v1") = 0;
  Partition(0, "orders-v1").Write(50);
  Pass(72h);
  Restart();
  Run(10min, keep_up);
  EXPECT_EQ(statuses, (Statuses{kUnknown, kOk}));
  EXPECT_TRUE(Lag("orders-v1").ignored);
  EXPECT_EQ(Lag("orders-v1").lag_sum, 50);
  EXPECT_EQ(Reported().seconds, 0.0);

  SetMembers({Owning("a", {})}, GroupState::kRebalancing);
  Poll(2, keep_up);
  SetMembers({Owning("a", {0})});
  EXPECT_EQ(Changes(5min, write), (std::vector{kOk, kStalled}));
}

TEST_F(Life, DeadGroupThatIsExpectedDoesNotMoveOnToItsIdleTopic) {
  settings.group_rules = {{.match = Matching(""), .expected = true}};
  Commit(0, "retries") = Partition(0, "retries").end;
  SetMembers({});
  Pass(48h, trickle, 1min);
  Restart();
  EXPECT_EQ(Changes(10min, trickle), (std::vector{kUnknown, kStopped}));
}

TEST_F(Life, GroupWhoseMembersAreUnknownCanLeaveATopicToo) {
  Group().membership.reset();
  Commit(0, "orders-v1") = 0;
  Partition(0, "orders-v1").Write(50);
  Pass(72h);
  Restart();
  Run(10min, keep_up);
  EXPECT_FALSE(statuses.contains(kStalled));
  EXPECT_TRUE(Lag("orders-v1").left);
}

TEST_F(Restarted, OldLossIsNoNewsThoughTheFirstPollLacksTheStartAndTheOwners) {
  Commit(0, "orders-v1") = 0;
  Partition(0, "orders-v1").Write(50);
  Partition(0, "orders-v1").DeleteBefore(40);
  SetMembers({Owning("a", {})}, GroupState::kRebalancing);
  Restart();
  edit_sample = [](Sample& sample) { sample.topics.back().partitions[0].start = std::nullopt; };
  Poll(1, keep_up);
  edit_sample = {};
  Poll(3, keep_up);
  EXPECT_FALSE(statuses.contains(kDataLoss));
  EXPECT_EQ(*Lag("orders-v1").missed, MissedOffsets{});
}

TEST_F(Life, ToleranceCoversACommitThatIsAlwaysShort) {
  for (const OffsetCount tolerance : {1, 50}) {
    settings.group_rules = {{.match = Matching(""), .lag_tolerance = tolerance}};
    Run(10min, [&] { write(), Commit() = std::max(Commit(), log.end - tolerance); });
    Run(1h);
    log.DeleteBefore(log.end);
    Run(10min);
    EXPECT_EQ(Lag().lag_sum, tolerance);
    EXPECT_EQ(Lag().seconds, 0.0);
  }
  EXPECT_EQ(statuses, Statuses{kOk});
  EXPECT_EQ(*Lag().missed, MissedOffsets{});
  log.Write();
  log.Write(60);
  EXPECT_LE(RunUntil(kStalled), kInTime);
}

TEST_F(Life, GroupThatVanishesWithBacklogIsMissingUntilItIsBack) {
  Run(10min, keep_up);
  SetMembers({});
  Poll(2, write);
  const SimulatedGroup deleted = Group();
  Group().commits.clear();  // One poll finds it half gone.
  Poll();
  groups.clear();
  EXPECT_EQ(Changes(5h, {}), std::vector{kMissing});
  EXPECT_EQ(GetUsage(), Usage::kContinuous);
  EXPECT_TRUE(Reported().topics.empty());
  Group() = deleted;
  Poll(2, keep_up);
  EXPECT_EQ(Reported().status, kOk);
  EXPECT_EQ(report.groups.size(), 1);
}

TEST_F(Life, GroupIsNotMissedWithoutBacklogOrWhenItIsNoLongerWatched) {
  groups.clear();
  Poll();
  EXPECT_FALSE(IsReported());

  Commit() = 0;
  Poll();
  settings.scope.groups.exclude = Matching("billing");
  groups.clear();
  Poll();
  EXPECT_FALSE(IsReported());
}

TEST_F(Life, GroupsThatHardlyRanAreMissedForAnHourAndOnlySoMany) {
  settings.scope.max_groups = 5;
  Poll();
  for (int i = 0; i < 20; ++i) {
    Commit(0, kTopic, "test-" + std::to_string(i)) = 0;
    Poll();
    groups.erase("test-" + std::to_string(i));
  }
  Poll();
  EXPECT_EQ(report.groups.size(), 6);
  EXPECT_TRUE(std::ranges::is_sorted(report.groups, {}, &GroupReport::name));
  Run(1h);
  EXPECT_EQ(report.groups.size(), 1);
}

TEST_F(Life, NamedGroupThatDoesNotExistIsMissingAtOnceAndDueSoon) {
  edit_sample = [](Sample& sample) { sample.absent_groups = {"audit"}; };
  Poll();
  EXPECT_EQ(Reported("audit").status, kMissing);
  EXPECT_EQ(Reported("audit").life.usage, Usage::kNone);
  Run(kStallAfter);
  EXPECT_EQ(Reported("audit").life.usage, Usage::kExpected);
  edit_sample = {};
  Poll();
  EXPECT_EQ(report.groups.size(), 1);
}

TEST_F(Life, CrashLoopBeforeTheFirstCommitShowsAlsoWhileKafkaForgetsTheGroup) {
  groups.clear();
  Poll();
  int tries = 0;
  const auto crash = [&](bool forgotten) {
    SetMembers({Owning(std::to_string(++tries), {0})});
    Poll(1, write);
    SetMembers({});
    if (forgotten) groups.clear();
    Run(4min, write);
  };
  crash(false);
  crash(true);
  EXPECT_FALSE(statuses.contains(kStalled));
  crash(false);
  statuses.clear();
  crash(true);
  crash(false);
  EXPECT_EQ(statuses, Statuses{kStalled});
  EXPECT_EQ(Reported().reason, "its members have come and gone 5 times without a commit");

  SetMembers({Owning("fixed", {0})});
  Poll(2, keep_up);
  EXPECT_EQ(Reported().status, kOk);
  EXPECT_EQ(Reported().life.failed_starts, 0);
}

TEST_F(Life, MembersThatComeAndCrashLeaveTheGroupStopped) {
  int second = 0;
  const Step crash_loop = [&] {
    write();
    ++second;
    SetMembers(second % 90 < 30 ? std::vector{Owning(std::to_string(second / 90), {0})}
                                : std::vector<Member>{});
  };
  RunUntil(kStopped, crash_loop);
  EXPECT_EQ(Changes(30min, crash_loop), std::vector{kStopped});
}

TEST_F(Restarted, OneStuckPartitionOfThreeIsNeverOk) {
  SetMembers({Owning("a", {0, 1, 2})});
  Commit(2) = Partition(2).end;
  const Step work = [&] {
    keep_up(), Partition(1).Write(5), Partition(2).Write(5);
    Commit(1) = Partition(1).end;
  };
  Pass(10s, work);
  Restart();
  EXPECT_LE(RunUntil(kStalled, work), kInTime);
  EXPECT_EQ(statuses, (Statuses{kUnknown, kStalled}));
  Restart();
  EXPECT_LE(RunUntil(kStalled, work), 1min) << "the others show that the group commits often";
}

TEST_F(Restarted, GroupThatIsBehindIsOkOnlyOnceItIsSeenToHoldItsGround) {
  Pass(20min, [&] { write(), Commit() += 5; });
  Restart();
  EXPECT_EQ(Changes(10min, [&] { write(), Commit() += 5; }),
            (std::vector{kUnknown, kFallingBehind}));
  Restart();
  EXPECT_EQ(Changes(3min, [&] { write(), Commit() += 11; }), (std::vector{kUnknown, kOk}));
}

TEST_F(Restarted, LongStallAfterIsJudgedByTheAgeOfTheBacklog) {
  settings.thresholds.stall_after = 26h;
  SetMembers({});
  Pass(20h, trickle, 1min);
  Restart();
  EXPECT_EQ(Changes(5min, trickle), (std::vector{kUnknown, kOk}));
  EXPECT_FALSE(Reported().unmeasured);
  EXPECT_FALSE(Lag().late);
  Pass(7h, trickle, 1min);
  Restart();
  EXPECT_EQ(Changes(5min, trickle), (std::vector{kUnknown, kStopped}));
  EXPECT_NEAR(*Reported().standstill->inherited_seconds, Seconds(27h), Seconds(1h));
}

TEST_F(Restarted, OneUnreadRecordOrAStuckRebalanceIsNeverOk) {
  log.Write();
  Restart();
  EXPECT_EQ(Changes(3min, {}), (std::vector{kUnknown, kStalled}));
  Commit() = log.end;
  SetMembers({Owning("a", {})}, GroupState::kRebalancing);
  Restart();
  EXPECT_EQ(Changes(3min, {}), (std::vector{kUnknown, kRebalancing}));
}

TEST_F(Words, ReasonIsAboutTheWorstTopicAndCountsTheOthers) {
  SetMembers({});
  for (const char* topic : {"audit", "refunds"}) Commit(0, topic) = Partition(0, topic).end;
  Partition(0, "refunds").Write(10);
  Pass(250s);
  Partition(0, "audit").Write(10), write();
  settings.thresholds.stall_after = 20s;
  Restart();
  Poll(4);
  EXPECT_EQ(Reported().reason,
            "no commit for at least 30s on 1 partition of refunds, and no members; the oldest "
            "record has waited 4m50s (and 2 more topics)");
}

TEST_F(Words, VerdictOutlastsKafkaOnlyAsLongAsItsNumbers) {
  const auto cut_off = [&](bool off) { log.reachable = Group().reachable = !off; };
  const Step slow = [&] { write(), Commit() += 5; };
  for (const auto& [status, step] : {std::pair{kFallingBehind, slow}, {kStopped, write}}) {
    if (status == kStopped) SetMembers({});
    RunUntil(status, step);
    const std::string reason = Reported().reason.ToString();
    cut_off(true);
    Poll(5);
    EXPECT_EQ(Reported().reason, reason);
    EXPECT_EQ(Changes(5min, {}), (std::vector{status, kUnknown}));
    cut_off(false);
  }
}

TEST_F(Words, AgeAfterAnOutageIsTrueOrMarkedAsALowerBound) {
  Commit(1) = Partition(1).end;
  const auto cut_off = [&](bool off) {
    log.reachable = Partition(1).reachable = Group().reachable = !off;
  };
  cut_off(true);
  Run(20min, [&] { write(), Partition(1).Write(); });
  Commit(0) = log.OffsetAged(15min);
  Commit(1) = Partition(1).end;
  cut_off(false);
  after_each_poll = [&] {
    if (!Lag().seconds || std::isinf(*Lag().uncertainty_seconds)) return;
    EXPECT_NEAR(*Lag().seconds, log.Wait(Commit()), 30);
  };
  Poll(4, write);
  EXPECT_LT(*Lag().uncertainty_seconds, 30);
}

TEST_F(Words, MemberThatReadsInLargeBatchesGetsOneSteadyStatus) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  Instant next_commit = now.steady;
  const Step batches = [&] {
    write();
    if (now.steady < next_commit) return;
    Commit() = std::min(log.end, Commit() + 1000);
    next_commit = now.steady + 110s + (random() % 60) * 1s;
  };
  Run(20min, batches);
  EXPECT_EQ(Changes(3h, batches), std::vector{kFallingBehind});
}

}  // namespace
}  // namespace lagwatch::lag
