#include "lag/events.h"

#include <gmock/gmock.h>

#include "running_group.h"

namespace lagwatch::lag {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Happenings : public RunningGroup {
 protected:
  Happenings() : last_(report) {
    after_each_poll = [this] {
      finder_.Find(last_, report, [this](const Event& event) {
        EXPECT_EQ(event.time, now.wall);
        told.push_back(event.group + " " + std::string(Name(event.kind)) + ": " + event.text);
      });
      last_ = report;
    };
  }

  std::vector<std::string> told;

 private:
  EventFinder finder_;
  Report last_;
};

TEST_F(Happenings, StallIsToldOnceAndSoIsItsEndAlsoByWayOfUnknown) {
  Run(10min, write);
  Group().reachable = false;
  Run(2min, keep_up);
  Group().reachable = true;
  Run(5min, keep_up);
  EXPECT_THAT(told, ElementsAre(StartsWith("billing status: went from ok to stalled: no commit"),
                                StartsWith("billing status: went from stalled to unknown"),
                                "billing status: went from unknown to ok"));
}

TEST_F(Happenings, OutageOfKafkaIsNoNewsAboutAHealthyGroup) {
  Group().reachable = false;
  edit_sample = [](Sample& sample) { sample.answered = false; };
  Run(5min, keep_up);
  Group().reachable = true;
  edit_sample = {};
  Run(1min, keep_up);
  EXPECT_TRUE(statuses.contains(kUnknown));
  EXPECT_THAT(told, IsEmpty());
}

TEST_F(Happenings, RebalanceAndRewindSayWhatChanged) {
  SetMembers({Owning("a", {0}), Owning("b", {})});
  Commit() -= 25;
  Poll();
  EXPECT_THAT(told, ElementsAre("billing rebalance: rebalanced; it has 2 members, and had 1",
                                "billing rewind: went back by 25 offsets on orders, partition 0"));
}

TEST_F(Happenings, LossBetweenTwoPollsSaysHowManyAndWhere) {
  Run(1min, write);
  log.DeleteBefore(Commit() + 400);
  Commit() = log.start;
  Poll();
  EXPECT_THAT(
      told, ElementsAre("billing loss: lost 400 offsets, deleted unread, on orders, partition 0"));
}

TEST_F(Happenings, ResetOfAStoppedGroupIsASkip) {
  SetMembers({}, GroupState::kEmpty);
  Run(1min, write);
  Commit() = log.end;
  Poll();
  EXPECT_EQ(told.back(), "billing skip: very probably skipped 600 offsets on orders, partition 0");
}

TEST_F(Happenings, GroupVanishesWithOrWithoutBacklogButNotByBeingExcluded) {
  Commit(0, kTopic, "done") = Commit(0, kTopic, "excluded") = log.end;
  Poll();
  groups.erase("done");
  Poll();
  ++settings.scope.max_groups;
  groups.erase("excluded");
  Poll();
  Poll(3, write);
  groups.erase(kGroup);
  Poll(3);
  EXPECT_THAT(told, ElementsAre("done vanished: was deleted, or its offsets expired",
                                StartsWith("billing vanished: vanished, and is missing")));
}

class Writes : public RunningGroup {
 protected:
  [[nodiscard]] const TopicReport& Orders() const { return report.topics.at(0); }
};

TEST_F(Writes, BusyTopicFallsSilentUntilItIsWrittenOrADayHasPassed) {
  Run(6min, keep_up);
  EXPECT_NEAR(*Orders().write_rate, 10, 0.01);
  const WallTime stopped = now.wall;
  Run(230s);
  EXPECT_FALSE(Orders().silent);
  Poll();
  EXPECT_TRUE(Orders().silent);
  EXPECT_EQ(Orders().last_write, stopped);
  EXPECT_EQ(Orders().write_rate, 0.0);
  Run(11min, keep_up);
  EXPECT_FALSE(Orders().silent);
  Run(23h);
  EXPECT_TRUE(Orders().silent);
  Run(2h);
  EXPECT_FALSE(Orders().silent);
}

TEST_F(Writes, TopicThatIsWrittenInBurstsIsNeverSilent) {
  for (int burst = 0; burst < 10; ++burst) {
    Run(10min);
    EXPECT_FALSE(Orders().silent);
    Run(5min, keep_up);
  }
}

TEST_F(Writes, TimeInWhichAnEndIsUnknownIsNoSilence) {
  Run(6min, keep_up);
  log.reachable = false;
  Run(10min);
  EXPECT_FALSE(Orders().write_rate);
  log.reachable = true;
  Run(1min);
  EXPECT_FALSE(Orders().silent);
}

}  // namespace
}  // namespace lagwatch::lag
