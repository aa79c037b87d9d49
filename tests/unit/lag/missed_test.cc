// Offsets that a group will never read, and the forecasts that come before.
#include "running_group.h"

namespace lagwatch::lag {
namespace {

class Missed : public RunningGroup {
 protected:
  [[nodiscard]] std::pair<OffsetCount, OffsetCount> DeletedAndSkipped(
      const char* topic = kTopic) const {
    return {Lag(topic).missed->deleted, Lag(topic).missed->skipped};
  }

  const Step crawl = [this] { write(), ++Commit(); };
};

using Forecasts = RunningGroup;

constexpr std::pair<OffsetCount, OffsetCount> kNothing{0, 0};

TEST_F(Missed, LossThatIsSeenIsCountedOnceHoweverLongItLasts) {
  Run(5min, write);
  log.DeleteBefore(Commit() + 100);
  Poll(3, write);
  log.DeleteBefore(Commit() + 250);
  Poll(3, write);
  Commit() += 50;
  Poll(3, write);
  EXPECT_EQ(Lag().lost_offsets, 200);
  Commit() = log.start;
  Poll(3, crawl);
  EXPECT_EQ(DeletedAndSkipped(), std::pair(250L, 0L));
}

TEST_F(Missed, LossBetweenTwoPollsIsCountedAndIsNotConsumption) {
  for (const Step& trouble : {write, crawl}) {
    const OffsetCount before = Lag().missed->deleted;
    Run(8min, trouble);
    const OffsetCount unread = log.end - Commit();
    log.DeleteBefore(Commit() = log.end);
    Poll();
    EXPECT_EQ(Lag().missed->deleted - before, unread);
    EXPECT_EQ(Lag().newly_missed->deleted, unread);
    EXPECT_LE(Lag().consume_rate, 1.0);
    Poll();
    EXPECT_EQ(*Lag().newly_missed, MissedOffsets{});
    Run(1h, keep_up);
  }
}

TEST_F(Missed, LossFromBeforeLagwatchStartedIsNotCountedAgain) {
  Pass(5min, write);
  log.DeleteBefore(Commit() + 100);
  Restart();
  Poll(3, write);
  EXPECT_EQ(Lag().lost_offsets, 100);
  EXPECT_EQ(DeletedAndSkipped(), kNothing);
}

TEST_F(Missed, NothingIsLostToAnApplicationThatPurgesWhatItHasRead) {
  const char* repartition = "billing-count-repartition";
  Log& own = Partition(0, repartition);
  Restart();
  Run(1h, [&] {
    write(), own.Write(100);
    if (Every(30s)) log.DeleteBefore(Commit() = log.end - 20);
    // This one also stalls for ten minutes, and purges as soon as it is back.
    if (now.steady.time_since_epoch() % 30min < 20min)
      own.DeleteBefore((Commit(0, repartition) = own.end) - 30);
  });
  EXPECT_EQ(DeletedAndSkipped(), kNothing);
  EXPECT_EQ(DeletedAndSkipped(repartition), kNothing);
}

TEST_F(Missed, BurstReadQuicklyAndStallThatEndsAreNoSkip) {
  log.Write(100'000);
  Poll();
  log.DeleteBefore((Commit() = log.end) - 10);
  Poll();
  Run(10min, write);
  Poll(1, keep_up);
  EXPECT_EQ(DeletedAndSkipped(), kNothing);
}

TEST_F(Missed, SlowMemberThatSeeksToTheEndHasSkipped) {
  Run(10min, crawl);
  const OffsetCount backlog = log.end - Commit();
  Commit() = log.end;
  Poll();
  EXPECT_EQ(DeletedAndSkipped(), std::pair(0L, backlog));
  EXPECT_LE(Lag().consume_rate, 1.0);
}

TEST_F(Missed, ResetWhileTheGroupIsStoppedIsASkip) {
  SetMembers({});
  Run(1min, write);
  log.Write(4400);
  Commit() = log.end;
  Poll();
  EXPECT_EQ(DeletedAndSkipped(), std::pair(0L, 5000L));
}

TEST_F(Missed, JobThatComesAndGoesBetweenTwoPollsSkipsNothing) {
  SetMembers({});
  Restart();
  Run(2h, [&] {
    write();
    if (Every(10min)) Commit() = log.end;
  });
  EXPECT_EQ(DeletedAndSkipped(), kNothing);
}

TEST_F(Forecasts, HeadroomAlsoFollowsFromTheSizeOfThePartition) {
  // An hour's records.
  Topic().retention = {.deletes_after = 7 * 24h, .bytes = 36'000 * Log::kRecordBytes};
  Run(40min, write);
  EXPECT_NEAR(*Lag().retention_headroom_seconds, 20 * 60, 15);
  Run(21min, write);
  EXPECT_EQ(Lag().retention_headroom_seconds, 0.0);
}

TEST_F(Forecasts, NoHeadroomIsClaimedWhileSizeMayDeleteAndIsUnknown) {
  Topic().retention = {.deletes_after = 7 * 24h, .bytes = 1000};
  may_see_sizes = false;
  Run(40min, write);
  EXPECT_FALSE(Lag().retention_headroom_seconds);
}

TEST_F(Forecasts, GroupThatKeepsUpHasNothingToCatchUpWith) {
  after_each_poll = [&] { ASSERT_FALSE(Lag().catchup_seconds); };
  Run(1h, [&] {
    log.Write(Every(70s) ? 500 : 10);
    if (Every(7s)) Commit() = log.OffsetAged(2s);
  });
}

TEST_F(Forecasts, StuckOrSlowPartitionNeverCatchesUpHoweverFastTheOthersAre) {
  log.Write(1'000'000);
  Commit(1) = Partition(1).end;
  for (const int speed : {0, 1}) {
    const Step work = [&] { Partition(1).Write(10), Commit(1) += speed, Commit() += 500; };
    Run(1min, work);
    after_each_poll = [&] { ASSERT_FALSE(Lag().catchup_seconds); };
    Run(10min, work);
    after_each_poll = {};
  }
}

TEST_F(Forecasts, JobWhoseLagOnlyGrowsNeverCatchesUp) {
  const Step job = [&] {
    write();
    if (now.steady.time_since_epoch() % 270s < 100s) Commit() = std::min(log.end, Commit() + 20);
  };
  Run(15min, job);
  after_each_poll = [&] { ASSERT_FALSE(Lag().catchup_seconds); };
  Run(2h, job);
  EXPECT_EQ(Reported().status, kFallingBehind);
}

}  // namespace
}  // namespace lagwatch::lag
