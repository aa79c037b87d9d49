#include "service.h"

namespace lagwatch::diagnosis {
namespace {

// Twelve partitions at 10/s, and three members that could each read 50/s.
class Needed : public testing::Test, public Service {
 protected:
  Needed() : Service(12, 3) { Service::Run(10min); }

  void Pass(Duration duration) { Service::Run(duration); }
  [[nodiscard]] Maybe<std::int32_t> Members() const { return Group().consumers_needed; }
};

TEST_F(Needed, GroupThatKeepsUpNeedsWhatItHas) { EXPECT_EQ(Members(), 3); }

TEST_F(Needed, SurgeAsksForEnoughAndThenGivesBackWhatTheBacklogTook) {
  Write(18);
  Pass(4min);
  ASSERT_GE(Members(), 6);
  Resize(*Members());
  Pass(20min);
  EXPECT_EQ(Group().status, Status::kOk);
  EXPECT_EQ(Members(), 6);
}

TEST_F(Needed, NeverMoreThanOneForEachPartition) {
  Write(500);
  Pass(10min);
  EXPECT_EQ(most_needed, 12);
}

TEST_F(Needed, FallsWithTheWritesAndToZeroWithoutAny) {
  Write(1);
  Pass(90min);
  EXPECT_EQ(Members(), 1);
  Write(0);
  Pass(30min);
  EXPECT_EQ(Members(), 0);
  Resize(0);
  Pass(1min);
  Write(1);
  Pass(20s);
  EXPECT_EQ(Members(), 1);
}

TEST_F(Needed, StoppedGroupNeedsWhatItHad) {
  Resize(0);
  Pass(10min);
  EXPECT_EQ(Members(), 3);
}

TEST_F(Needed, ExtraMemberOfADeploymentIsNotKept) {
  Resize(4);
  Pass(5min);
  EXPECT_EQ(most_needed, 3);
}

TEST_F(Needed, StuckPartitionAsksForNoMore) {
  stuck = {4};
  Pass(20min);
  EXPECT_EQ(most_needed, 3);
}

TEST_F(Needed, HotPartitionAsksForNoMore) {
  writes[4] = 200;
  Pass(20min);
  EXPECT_EQ(most_needed, 3);
}

TEST_F(Needed, SlowMemberAsksForNoMore) {
  speeds[1] = 8;
  Pass(20min);
  EXPECT_EQ(most_needed, 3);
}

TEST_F(Needed, OpenTransactionAsksForNoMore) {
  kafka.Partition(2).open_from = kafka.Partition(2).end;
  Pass(20min);
  EXPECT_EQ(most_needed, 3);
}

TEST_F(Needed, GroupThatIsBlockedOnAQuietTopicKeepsItsMembers) {
  kafka.Partition(2).open_from = kafka.Partition(2).end;
  Pass(1min);
  Write(0);
  Pass(40min);
  EXPECT_EQ(Group().status, Status::kBlocked);
  EXPECT_GE(Members(), 1);
}

TEST_F(Needed, LimitThatAllMembersShareIsNotChased) {
  speeds.assign(3, 32);
  for (int poll = 0; poll < 100 && Members() == 3; ++poll) Pass(10s);
  ASSERT_GT(Members(), 3);
  const int asked = *Members();
  ASSERT_LT(asked, 12);
  Resize(asked);
  speeds.assign(asked, 96 / asked);
  Pass(20min);
  EXPECT_EQ(Members(), asked);
}

TEST(NeededIsUnknown, BeforeAnyRateIs) {
  Service service(12, 3);
  service.Run(30s);
  EXPECT_FALSE(service.most_needed);
}

TEST(NeededIsUnknown, ForAGroupThatNeverJoins) {
  Service service(12, 3);
  service.kafka.SetMembers({});
  service.kafka.Group().protocol = kNoProtocol;
  service.Run(10min);
  EXPECT_EQ(service.Group().status, Status::kOk);
  EXPECT_FALSE(service.most_needed);
}

TEST(ShareGroup, MayNeedMoreMembersThanPartitions) {
  Service service(1, 1);
  service.kafka.Group().protocol = kShareProtocol;
  service.kafka.SetMembers({lag::Owning("a", {0}), lag::Owning("b", {0})});
  service.Run(10min);
  service.Write(100);
  service.Run(6min);
  EXPECT_EQ(service.Said().cause, Cause::kProducerSurge);
  EXPECT_GE(service.Group().consumers_needed, 5);
  EXPECT_LE(service.Group().consumers_needed, 8);
}

}  // namespace
}  // namespace lagwatch::diagnosis
