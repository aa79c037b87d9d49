#include "diagnosis/wording.h"
#include "service.h"

namespace lagwatch::diagnosis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSubsetOf;

// Six partitions at 10/s and three members, which have kept up for ten minutes.
class Causes : public testing::Test, public Service {
 protected:
  Causes() : Service(6, 3) { Service::Run(10min); }

  void Pass(Duration duration) { Service::Run(duration); }
  void ExpectOnly(Cause cause) {
    EXPECT_EQ(Said().cause, cause);
    EXPECT_THAT(causes, IsSubsetOf({cause, Cause::kUndetermined}));
  }
};

TEST_F(Causes, HealthyGroupHasNoDiagnosis) { EXPECT_TRUE(causes.empty()); }

TEST_F(Causes, SlowMemberIsNamedBesideItsPeers) {
  speeds[1] = 6;
  Pass(6min);
  ExpectOnly(Cause::kSlowMember);
  EXPECT_EQ(Said().client_id, "billing-1");
  EXPECT_EQ(Said().client_host, "/10.0.4.1");
  EXPECT_EQ(Said().text,
            "billing-1 on 10.0.4.1 reads its 2 partitions at 6/s while 20/s are written; its peers "
            "read up to 20/s");
}

TEST_F(Causes, BusiestMemberIsNotBlamedWhenAllHaveSlowedDown) {
  writes[0] = 30;
  Pass(20min);
  speeds = {24, 24, 24};
  Pass(10min);
  ASSERT_EQ(Group().status, Status::kFallingBehind);
  EXPECT_THAT(causes, ElementsAre(Cause::kUndetermined));
  EXPECT_EQ(Said().client_id, "");
}

TEST_F(Causes, HotPartitionIsNotItsOwnersFault) {
  writes[4] = 100;
  Pass(10min);
  ExpectOnly(Cause::kHotPartition);
  EXPECT_EQ(Said().partition, 4);
  EXPECT_EQ(Said().text,
            "orders/4 is written at 100/s; the topic's other partitions average 10/s; its owner is "
            "billing-1 on 10.0.4.1");
}

TEST_F(Causes, SurgeIsStillASurgeWhenItHasLastedForAnHour) {
  Write(30);
  Pass(1h);
  ExpectOnly(Cause::kProducerSurge);
  EXPECT_EQ(Said().text,
            "writes to orders rose 3 times, from 60/s to 180/s; it has been behind since about "
            "00:12 UTC; it needs 6 members and has 3");
}

TEST_F(Causes, UnevenWritesToAnIdleTopicAreNoHotPartition) {
  Resize(1);
  Write(0);
  Pass(30min);
  writes = {10, 20, 10, 40, 20, 10};
  Pass(10min);
  ExpectOnly(Cause::kProducerSurge);
  EXPECT_THAT(Said().text, HasSubstr("from 0/s to 110/s"));
}

TEST_F(Causes, BurstThatIsOverStillExplainsItsBacklog) {
  kafka.settings.thresholds.behind_after = 2min;
  Write(3000);
  Pass(10s);
  Write(10);
  Pass(10min);
  ExpectOnly(Cause::kProducerSurge);
  EXPECT_THAT(Said().text, HasSubstr("from 60/s to an average of"));
}

TEST_F(Causes, GroupThatReadsLessThanBeforeIsSlow) {
  speeds = {10, 10, 10};
  Pass(6min);
  ExpectOnly(Cause::kSlowGroup);
  EXPECT_THAT(Said().text, HasSubstr("it reads 30/s while 60/s are written; until about 00:10 UTC "
                                     "it kept up with 60/s"));
}

TEST_F(Causes, StuckPartitionIsToldWithItsOffset) {
  stuck = {4};
  Pass(3min);
  EXPECT_THAT(causes, ElementsAre(Cause::kStuckPartition));
  EXPECT_EQ(Said().text,
            "stuck at orders/4 offset 6,000 since 00:10 UTC; its owner is billing-1 on 10.0.4.1");
}

TEST_F(Causes, MemberWithAllItsPartitionsStalledIsStuck) {
  speeds[2] = 0;
  Pass(3min);
  ExpectOnly(Cause::kStuckMember);
  EXPECT_EQ(Said().client_id, "billing-2");
}

TEST_F(Causes, MembersThatHangOneAfterAnotherAreAStuckGroup) {
  for (std::int64_t& speed : speeds) {
    speed = 0;
    Pass(20s);
  }
  Pass(3min);
  ExpectOnly(Cause::kStuckGroup);
}

TEST_F(Causes, IdlePartitionsLeaveOpenHowMuchIsStuck) {
  writes = {0, 0, 0, 0, 10, 0};
  stuck = {4};
  Pass(5min);
  EXPECT_THAT(causes, ElementsAre(Cause::kUndetermined));
  EXPECT_EQ(Said().partition, 4);
}

TEST_F(Causes, NewMembersAreNotBlamedForTheTimeWithoutAny) {
  Resize(0);
  Pass(5min);
  EXPECT_EQ(Said().text, "it has no members, and records have waited for a commit since 00:10 UTC");
  Resize(3);
  speeds = {0, 0, 0};
  Pass(100s);
  ExpectOnly(Cause::kNoMembers);
  Pass(2min);
  EXPECT_EQ(Said().cause, Cause::kStuckGroup);
}

TEST_F(Causes, OpenTransactionBlamesNoMember) {
  kafka.Partition(2).open_from = kafka.Partition(2).end;
  Pass(17min);
  ExpectOnly(Cause::kOpenTransaction);
  EXPECT_EQ(Said().client_id, "");
  EXPECT_THAT(Said().text, HasSubstr("has been open at orders/2 offset 6,000 since 00:10 UTC"));
}

TEST_F(Causes, StreamsGroupThatIsNotReadyReadsNothing) {
  kafka.Group().protocol = kStreamsProtocol;
  kafka.SetMembers({lag::Owning("a", {})}, GroupState::kNotReady);
  speeds.clear();
  Pass(5min);
  ExpectOnly(Cause::kUnreadPartition);
  EXPECT_THAT(Said().text, HasSubstr("not ready to give out tasks"));
}

TEST_F(Causes, AnotherCauseMustLastBeforeItIsShown) {
  stuck = {4};
  Pass(3min);
  stuck = {1, 4};
  Pass(150s);
  EXPECT_EQ(Said().cause, Cause::kStuckPartition);
  Pass(1min);
  EXPECT_EQ(Said().cause, Cause::kStuckMember);
}

TEST_F(Causes, CauseOutlastsARebalanceAndFollowsThePartition) {
  writes[4] = 100;
  Pass(10min);
  causes.clear();
  Resize(4);
  Pass(5min);
  EXPECT_THAT(causes, ElementsAre(Cause::kHotPartition));
  EXPECT_EQ(Said().client_id, "billing-0");
}

TEST_F(Causes, MemberThatHasLeftIsNoLongerBlamed) {
  kafka.settings.thresholds.behind_after = 1min;
  speeds[2] = 6;
  Pass(6min);
  ASSERT_EQ(Said().client_id, "billing-2");
  Resize(2);
  Pass(10s);
  ASSERT_EQ(Group().status, Status::kFallingBehind);
  EXPECT_EQ(Said().cause, Cause::kUndetermined);
}

TEST_F(Causes, DiagnosisStandsWhileTheCoordinatorIsSilent) {
  stuck = {4};
  Pass(3min);
  kafka.Group().reachable = false;
  Pass(30s);
  EXPECT_EQ(Said().cause, Cause::kStuckPartition);
  Pass(2min);
  EXPECT_EQ(Group().diagnosis, nullptr);
  EXPECT_FALSE(Group().consumers_needed);
}

TEST(WithoutABaseline, SurgeCannotBeToldFromASlowGroup) {
  Service service(6, 3);
  service.Write(40);
  service.Run(30min);
  EXPECT_THAT(service.causes, ElementsAre(Cause::kUndetermined));
  EXPECT_THAT(service.Said().text, HasSubstr("the rates from before it fell behind are not known"));
}

TEST(WithoutABaseline, SlowMemberAndHotPartitionStillShow) {
  Service slow(6, 3);
  slow.speeds[0] = 6;
  slow.Run(6min);
  EXPECT_EQ(slow.Said().cause, Cause::kSlowMember);

  Service hot(6, 3);
  hot.writes[0] = 100;
  hot.Run(6min);
  EXPECT_EQ(hot.Said().cause, Cause::kHotPartition);
}

TEST(Wording, TimeOfAnotherDayHasItsDate) {
  const WallTime time = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1) + 3h + 2min;
  EXPECT_EQ(TimeText(time, time + 1h), "03:02 UTC");
  EXPECT_EQ(TimeText(time, time + 30h), "2026-03-01 03:02 UTC");
}

TEST(Wording, NumbersAreRoundedAndGrouped) {
  EXPECT_EQ(NumberText(88120), "88,120");
  EXPECT_EQ(RateText(0.254), "0.25/s");
  EXPECT_EQ(RateText(1234567.4), "1,234,567/s");
}

}  // namespace
}  // namespace lagwatch::diagnosis
