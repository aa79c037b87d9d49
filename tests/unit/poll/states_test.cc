// How what is remembered of a broker or a group follows from what is observed.
#include <gtest/gtest.h>

#include <chrono>
#include <initializer_list>

#include "poll/client/broker_link.h"
#include "poll/groups/known_group.h"

namespace lagwatch::poll {
namespace {

using namespace std::chrono_literals;
using LogEnds = CoordinatorEvidence::Log;

template <typename Memory, typename Event>
Memory After(Memory state, std::initializer_list<Event> events) {
  for (const Event event : events) state = Next(state, event);
  return state;
}

TEST(BrokerHealthTest, OneBrokenConnectionIsNoOutageButTwoInARowAre) {
  using enum BrokerEvent;
  EXPECT_NE(After(BrokerHealth::kUp, {kConnectionFailed, kAnswered, kConnectionFailed}),
            BrokerHealth::kDown);
  EXPECT_EQ(After(BrokerHealth::kUp, {kConnectionFailed, kConnectionFailed}), BrokerHealth::kDown);
  EXPECT_EQ(After(BrokerHealth::kUp, {kFellSilent}), BrokerHealth::kDown);
  EXPECT_EQ(After(BrokerHealth::kDown, {kRetryAllowed, kConnectionFailed}), BrokerHealth::kDown);
}

class NewCoordinator : public testing::Test {
 protected:
  bool IsBelieved(Duration after, LogEnds log, bool goes_back = false) {
    trust_ = Next(trust_, {kSuccessor, Instant(after), log, goes_back});
    return trust_.Believes(kSuccessor);
  }

 private:
  static constexpr CoordinatorTerm kSuccessor{BrokerId{2}};
  CoordinatorTrust trust_ = Next(CoordinatorTrust{}, {.term = {BrokerId{1}}});
};

TEST_F(NewCoordinator, IsBelievedAtOnceIfItsLogHasCaughtUp) {
  EXPECT_TRUE(IsBelieved(0s, LogEnds::kCaughtUp));
}

TEST_F(NewCoordinator, IsBelievedAtTheSecondLookIfItsLogIsHidden) {
  EXPECT_FALSE(IsBelieved(0s, LogEnds::kUnknown));
  EXPECT_TRUE(IsBelieved(10s, LogEnds::kUnknown));
}

TEST_F(NewCoordinator, ThatIsBehindOrTakesCommitsBackIsDoubtedButNotForEver) {
  EXPECT_FALSE(IsBelieved(0s, LogEnds::kBehind));
  EXPECT_FALSE(IsBelieved(20s, LogEnds::kCaughtUp, true));
  EXPECT_FALSE(IsBelieved(44s, LogEnds::kUnknown, true));
  EXPECT_TRUE(IsBelieved(45s, LogEnds::kBehind, true));
}

TEST(LogCoverageTest, IsLostOnlyWhenAChangeLeftNoRecordInALogThatWasReadToItsEnd) {
  using enum LogObservation;
  const auto covered = [](std::initializer_list<LogObservation> seen) {
    return IsCovered(After(LogCoverage::kAssumed, seen));
  };
  EXPECT_FALSE(covered({kGroupChanged, kReadToEnd}));
  EXPECT_TRUE(covered({kReadToEnd, kGroupChanged}));
  EXPECT_TRUE(covered({kGroupChanged, kRecordRead, kReadToEnd}));
  EXPECT_TRUE(covered({kGroupChanged, kFollowingStopped, kReadToEnd}));
  EXPECT_TRUE(covered({kGroupChanged, kReadToEnd, kRecordRead}));
  EXPECT_FALSE(covered({kGenerationUndecodable, kRecordRead}));
  EXPECT_TRUE(covered({kGenerationUndecodable, kGenerationRead}));
}

}  // namespace
}  // namespace lagwatch::poll
