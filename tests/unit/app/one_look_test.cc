#include "app/describe/one_look.h"

#include <gtest/gtest.h>

#include <chrono>
#include <limits>

namespace lagwatch::app {
namespace {

class OneLook : public testing::Test {
 protected:
  // The group's status with backlog of this age, which the calculator could not judge.
  Status Judged(double seconds, double uncertainty = 0.5) {
    partition.seconds = static_cast<float>(seconds);
    Report report{.groups = {{.name = "billing",
                              .protocol = protocol,
                              .state = state,
                              .reason = "needs time",
                              .topics = {{.topic = "orders",
                                          .partitions = {partition},
                                          .seconds = seconds,
                                          .uncertainty_seconds = uncertainty}}}}};
    JudgeOneLook(settings, report);
    group = report.groups[0];
    return group.status;
  }

  config::Cluster settings;
  std::string protocol{kClassicProtocol};
  GroupState state = GroupState::kStable;
  PartitionLag partition{.committed = Offset{5}, .lag = 30};
  GroupReport group;
};

TEST_F(OneLook, BacklogYoungerThanTheGracePeriodIsOk) {
  EXPECT_EQ(Judged(0.4), Status::kOk);
  EXPECT_EQ(group.reason, "");
  EXPECT_EQ(Judged(100), Status::kOk);
  EXPECT_EQ(Judged(6 * 86400), Status::kUnknown);
}

TEST_F(OneLook, AnAgeThatIsNotSureIsNoEvidence) {
  EXPECT_EQ(Judged(100, 30), Status::kUnknown);
  EXPECT_EQ(Judged(0, std::numeric_limits<double>::infinity()), Status::kUnknown);
  EXPECT_EQ(Judged(-1), Status::kUnknown);
  partition.flags.Set(Flag::kUnknown);
  EXPECT_EQ(Judged(0.4), Status::kUnknown);
}

TEST_F(OneLook, AGroupWithoutItsTasksIsNotOk) {
  for (const GroupState unsettled : {GroupState::kRebalancing, GroupState::kNotReady}) {
    state = unsettled;
    EXPECT_EQ(Judged(0.4), Status::kUnknown);
  }
}

TEST_F(OneLook, OldBacklogOfAGroupWhoseMembersLeftIsStopped) {
  state = GroupState::kEmpty;
  EXPECT_EQ(Judged(125, 10), Status::kUnknown);
  ASSERT_EQ(Judged(3600), Status::kStopped);
  EXPECT_EQ(group.reason, "it has no members; the oldest record of orders has waited 1h");
  EXPECT_EQ(group.diagnosis->cause, Cause::kNoMembers);
  protocol = kNoProtocol;
  EXPECT_EQ(Judged(3600), Status::kUnknown);
}

TEST_F(OneLook, GoesByTheGroupsOwnGracePeriod) {
  state = GroupState::kEmpty;
  settings.group_rules = {
      {.match = *config::Pattern::Compile("^bill"), .stall_after = std::chrono::hours(26)}};
  EXPECT_EQ(Judged(3600), Status::kOk);
}

}  // namespace
}  // namespace lagwatch::app
