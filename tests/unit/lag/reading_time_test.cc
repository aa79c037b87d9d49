// Ages and waits count to when a fact was read, however late its poll ends.
#include <gtest/gtest.h>

#include "simulation.h"

namespace lagwatch::lag {
namespace {

class ReadingTime : public testing::Test, public Simulation {
 protected:
  using Simulation::Run;

  ReadingTime() {
    SetMembers({Owning("a", {0})});
    Run(1min, one_second_behind);
    statuses.clear();
  }

  // One poll, which ends `delay` after the commits were read. `ends_too` reads the ends only then.
  void PollThatEndsLate(Duration delay, bool ends_too, const Step& meanwhile = {}) {
    edit_sample = [&](Sample& sample) {
      Pass(delay, meanwhile, delay);
      sample.taken = now;
      sample.duration = delay;
      if (!ends_too) return;
      PartitionSample& partition = sample.topics[0].partitions[0];
      partition.end = Offset{Partition().end};
      partition.asked = partition.answered = now.steady;
    };
    PollNow();
    edit_sample = {};
  }

  const Step one_second_behind = [this] {
    Partition().Write(100);
    Commit() = std::max<std::int64_t>(0, Partition().end - 100);
  };
};

TEST_F(ReadingTime, SlowBrokerAgesNoOtherGroup) {
  Pass(10s, one_second_behind);
  PollThatEndsLate(3500ms, false);
  EXPECT_NEAR(*Lag().seconds, 1, 0.1);
}

TEST_F(ReadingTime, PauseInMidPollIsNoStall) {
  settings.poll.stale_after = 1h;
  Poll(1, [this] { Partition().Write(100); });
  PollThatEndsLate(10min, false);
  EXPECT_NEAR(*Lag().seconds, 11, 1);
  Poll(1, one_second_behind);
  EXPECT_EQ(statuses, Statuses{Status::kOk});
}

TEST_F(ReadingTime, BacklogThatCameDuringAPauseHasNotWaitedThroughIt) {
  settings.poll.stale_after = 1h;
  Commit() = Partition().end;
  Poll();
  PollThatEndsLate(10min, true, [this] { Partition().Write(100); });
  Poll();
  EXPECT_EQ(statuses, Statuses{Status::kOk});
  EXPECT_LE(RunUntil(Status::kStalled), 2min);
}

TEST_F(ReadingTime, PauseInMidPollIsNoLongRebalance) {
  settings.poll.stale_after = 1h;
  SetMembers({Owning("a", {})}, GroupState::kRebalancing);
  Poll();
  PollThatEndsLate(10min, false);
  EXPECT_EQ(statuses, Statuses{Status::kOk});
}

TEST_F(ReadingTime, FactsThatAreStaleWhenThePollEndsAreWithdrawn) {
  PollThatEndsLate(10min, false);
  EXPECT_EQ(Reported().status, Status::kUnknown);
  EXPECT_FALSE(Lag().lag_sum);
  EXPECT_FALSE(Lag().committed_sum);
  EXPECT_FALSE(report.topics[0].partitions[0].end);
  EXPECT_EQ(report.topics[0].unknown_partitions, 1);
  Poll(1, one_second_behind);
  EXPECT_EQ(Reported().status, Status::kOk);
}

TEST_F(ReadingTime, StaleAfterCountsFromTheReading) {
  PollThatEndsLate(45s, false);
  Group().reachable = Partition().reachable = false;
  Poll();
  EXPECT_EQ(Lag().lag_sum, 100);
  Poll();
  EXPECT_FALSE(Lag().lag_sum);
  EXPECT_FALSE(report.topics[0].partitions[0].end);
}

TEST_F(ReadingTime, ThrottlingReachesTheReport) {
  edit_sample = [](Sample& sample) { sample.throttled = 3s; };
  Poll();
  EXPECT_EQ(report.throttled, 3s);
}

}  // namespace
}  // namespace lagwatch::lag
