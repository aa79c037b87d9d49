// Records that go unread although no commit stands still in front of them.
#include "running_group.h"

namespace lagwatch::lag {
namespace {

using WithoutACommit = RunningGroup;
using HangingTransaction = RunningGroup;
using Replay = RunningGroup;

constexpr Duration kUnreadInTime = 6min + 20s;

TEST_F(WithoutACommit, OwnedPartitionIsStalledOnceRecordsComeAndWait) {
  Partition(1);
  SetMembers({Owning("a", {0, 1})});
  Run(1h, keep_up);
  EXPECT_EQ(statuses, Statuses{kOk});

  const Duration took = RunUntil(kStalled, [&] { keep_up(), Partition(1).Write(); });
  EXPECT_GE(took, kStallAfter);
  EXPECT_LE(took, kInTime);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"stalled", 1}, {"uncommitted", 1}}));
  EXPECT_NEAR(*Lag().seconds, Partition(1).Wait(0), 10);
  EXPECT_FALSE(Lag().partitions[1].lag);

  Poll(1, [&] { keep_up(), Commit(1) = Partition(1).end; });
  EXPECT_EQ(Reported().status, kOk);
}

TEST_F(WithoutACommit, FirstRecordThatIsCommittedInTimeIsNoAlarm) {
  Partition(1);
  SetMembers({Owning("a", {0, 1})});
  Poll(3, keep_up);
  Partition(1).Write();
  Run(1min, keep_up);
  Commit(1) = 1;
  Run(10min, keep_up);
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(WithoutACommit, RecordThatCameJustBeforeLagwatchIsWaitingToo) {
  Partition(1).Write(5);
  SetMembers({Owning("a", {0, 1})});
  Pass(1min, keep_up);
  Restart();
  EXPECT_LE(RunUntil(kStalled, keep_up), kInTime);
  EXPECT_FALSE(statuses.contains(kOk));
}

// The group may have been set to start at the end.
TEST_F(WithoutACommit, OlderRecordsAreInDoubtForADay) {
  Partition(1).Write(5);
  SetMembers({Owning("a", {0, 1})});
  Pass(23h);
  Restart();
  Run(30min, keep_up);
  EXPECT_EQ(statuses, Statuses{kUnknown});
  EXPECT_EQ(Reported().reason, "there are records and no commit on 1 partition of orders");
  EXPECT_EQ(Reported().unmeasured, Flag::kUncommitted);
  EXPECT_LE(RunUntil(kOk, keep_up), 1h);
}

TEST_F(WithoutACommit, NewPartitionsThatNobodyReadsStopTheGroupWithOrWithoutMembers) {
  for (const PartitionId added : {1, 2}) {
    if (added == 2) SetMembers({});
    Partition(added);
    Run(10min, keep_up);
    EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"unread", 1}}));
    EXPECT_EQ(Reported().status, kOk);

    statuses.clear();
    EXPECT_LE(RunUntil(kStopped, [&] { keep_up(), Partition(added).Write(5); }), kUnreadInTime);
    EXPECT_EQ(statuses, (Statuses{kUnknown, kStopped}));
    EXPECT_TRUE(
        Reported().reason.View().starts_with("nobody reads 1 partition of orders; the oldest"));
    Commit(added) = Partition(added).end;
  }
}

TEST_F(WithoutACommit, ClientsHaveTimeToFindANewPartition) {
  Run(5min, [&] { keep_up(), Partition(1).Write(); });
  SetMembers({Owning("a", {0, 1})});
  Run(30s, [&] { keep_up(), Partition(1).Write(); });
  Run(5min, [&] { keep_up(), Partition(1).Write(), Commit(1) = Partition(1).end; });
  EXPECT_EQ(statuses, (Statuses{kOk, kUnknown}));
}

TEST_F(WithoutACommit, RuleExcusesADeliberateSubset) {
  settings.group_rules = {{.match = Matching("billing"), .partial_topics = Matching("^orders$")}};
  Run(1h, [&] { keep_up(), Partition(1).Write(); });
  EXPECT_EQ(statuses, Statuses{kOk});
  EXPECT_EQ(FlagsOf(Lag()), Flagged{});
}

TEST_F(WithoutACommit, WideTopicIsCountedWholeAndWatchedWithFewRows) {
  Log& last = Partition(999);
  Poll(2, keep_up);
  EXPECT_EQ(FlagsOf(Lag()), (Flagged{{"unread", 999}}));
  EXPECT_LE(RunUntil(kStopped, [&] { keep_up(), last.Write(); }), kUnreadInTime + 10s);
  EXPECT_EQ(Lag().flagged[std::to_underlying(Flag::kUnread)], 999);
  EXPECT_EQ(Lag().partitions.size(), TopicProgress::kListedUnread + 2);
}

TEST_F(HangingTransaction, BlocksTheGroupAndItsRecordsHaveAnAge) {
  log.open_from = log.end;
  const Duration took = RunUntil(kBlocked, write);
  EXPECT_GE(took, 16min);
  EXPECT_LE(took, 16min + 30s);
  Run(8min, write);
  EXPECT_EQ(statuses, (Statuses{kOk, kBlocked}));
  EXPECT_NEAR(*Lag().seconds, 24 * 60, 30);
  EXPECT_TRUE(Reported().reason.View().starts_with("a transaction has been open for at least 2"));
  const std::string place = " at orders/0 offset " + std::to_string(*log.open_from);
  EXPECT_TRUE(Reported().reason.View().ends_with(place + ", by producer " +
                                                 std::to_string(1000 + *log.open_from) +
                                                 " with transactional id checkout-1"));

  may_read = false;
  Restart();
  EXPECT_LE(RunUntil(kBlocked, write), kInTime);
  EXPECT_TRUE(Reported().reason.View().ends_with(place));
  EXPECT_FALSE(statuses.contains(kOk));
  log.open_from.reset();
  Poll(1, keep_up);
  EXPECT_EQ(Reported().status, kOk);
}

TEST_F(HangingTransaction, LongOnesThatEndAreNoAlarm) {
  settings.thresholds.behind_after = 5min;
  Run(3h, [&] {
    if (Every(10min)) {
      log.Write(1, Log::Kind::kMarker);
      log.open_from = Commit() = log.end;
    }
    write();
  });
  statuses.clear();
  Run(1h, [&] {
    if (Every(10min)) log.open_from = Commit() = log.end;
    write();
  });
  EXPECT_EQ(statuses, Statuses{kOk});
  EXPECT_FALSE(Lag().late);
}

TEST_F(Replay, CommitThatCyclesIsStalledUntilItGetsOn) {
  for (const std::int64_t period : {7, 23, 41, 55}) {
    SCOPED_TRACE(period);
    const std::int64_t from = Commit();
    std::int64_t second = 0;
    const Step loop = [&] { write(), Commit() = from + (++second % period); };
    EXPECT_LE(RunUntil(kStalled, loop), kStallAfter + 70s);
    EXPECT_EQ(Changes(20min, loop), std::vector{kStalled});
    EXPECT_TRUE(Reported().reason.View().starts_with("its commit keeps going back"));

    Restart();
    RunUntil(kStalled, loop);
    EXPECT_EQ(statuses, (Statuses{kUnknown, kStalled}));
    EXPECT_LE(RunUntil(kOk, [&] { write(), Commit() = std::min(log.end, Commit() + 30); }), 5min);
    Run(30min, keep_up);
  }
}

TEST_F(Replay, OperatorMayResetTwice) {
  const Step read = [&] { write(), Commit() = std::min(log.end, Commit() + 15); };
  for (int resets = 0; resets < 2; ++resets) {
    Commit() = 0;
    Run(3min, read);
  }
  Run(30min, read);
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(Replay, SmallStepsBackOnTheWayForwardAreNoLoop) {
  log.Write(100'000);
  Run(1h, [&] { Commit() += Every(40s) ? -250 : 20; });
  EXPECT_GT(Reported().rewinds, 50);
  EXPECT_EQ(statuses, Statuses{kOk});
}

}  // namespace
}  // namespace lagwatch::lag
