// Rebalances from polled epochs and from the offsets log, whichever tells of them first.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "simulation.h"

namespace lagwatch::lag {
namespace {

using enum EpochEvent::Kind;

// One group as its coordinator runs it, seen through polls and through a log that may be early,
// late or silent.
class Coordinator {
 public:
  // These are rebalances. A member of the other protocol takes over or converts the group.
  void Join(EpochEvent::Kind protocol) {
    if (protocol != state_.kind && state_.members.empty()) {
      Recreate(protocol);
    } else if (protocol == kConsumer && state_.kind == kClassic) {
      Convert(kConsumer);
    }
    state_.members.push_back(Owning(std::to_string(++joins_), {}));
    Bump();
  }
  void Leave() {
    state_.members.pop_back();
    Bump();
  }
  void LeaveAndDowngrade() {
    Convert(kClassic);
    Leave();
  }

  // Deletes the empty group. The next join makes it anew.
  void Recreate(EpochEvent::Kind protocol) {
    Write(std::nullopt);
    state_ = {.kind = protocol, .epoch = protocol == kConsumer ? first_epoch - 1 : 0};
    if (protocol == kClassic) Write(0);
  }

  // Returns the count that is reported.
  std::int64_t Poll() {
    states_.push_front(state_);
    batches_.push_front(std::exchange(written_, {}));
    const State& seen = states_[std::min(polls_late, states_.size() - 1)];
    Sample sample{.taken = {.steady = Instant(10s * states_.size())}, .rebalance_source = source};
    if (log_works && log_late < batches_.size()) sample.epoch_events = batches_[log_late];
    const auto membership = MembershipOf(seen);
    const GroupSample group{
        .name = kGroup,
        .protocol = std::string(seen.kind == kConsumer ? kConsumerProtocol : kClassicProtocol),
        .membership = membership,
        .epoch = seen.kind == kConsumer ? seen.epoch : -1,
        .state = membership->state,
        .followed = followed};
    if (listed) sample.groups.push_back(group);
    report = calculator_.Fold(sample, {});
    return listed ? *report.groups[0].rebalances : 0;
  }

  std::int64_t Settle() {
    for (int poll = 0; poll < 5; ++poll) Poll();
    return Poll();
  }

  [[nodiscard]] std::size_t Members() const { return state_.members.size(); }
  [[nodiscard]] EpochEvent::Kind Protocol() const { return state_.kind; }
  void ForgeEpoch(std::int32_t epoch) { state_.epoch = epoch; }

  std::int32_t first_epoch = 2;
  RebalanceSource source = RebalanceSource::kLog;
  bool followed = true;
  bool log_works = true;
  bool members_decode = true;
  bool listed = true;
  std::size_t log_late = 0;  // In samples.
  std::size_t polls_late = 0;
  std::int64_t truth = 0;
  Report report;

 private:
  struct State {
    EpochEvent::Kind kind = kClassic;
    std::int32_t epoch = 0;
    std::vector<Member> members;
  };

  static std::shared_ptr<const Membership> MembershipOf(const State& state) {
    Membership membership{.state = state.members.empty() ? GroupState::kEmpty : GroupState::kStable,
                          .members = state.members};
    Sort(membership);
    return std::make_shared<const Membership>(std::move(membership));
  }
  void Write(Maybe<std::int32_t> epoch) {
    written_.push_back({.group = kGroup, .kind = state_.kind, .epoch = epoch});
    if (epoch && state_.kind == kClassic && members_decode)
      written_.back().membership = MembershipOf(state_);
  }
  void Bump() {
    ++truth;
    Write(++state_.epoch);
  }
  void Convert(EpochEvent::Kind protocol) {
    Write(std::nullopt);
    state_.kind = protocol;
    Write(state_.epoch);
  }

  State state_;
  int joins_ = 0;
  std::vector<EpochEvent> written_;
  std::deque<State> states_;  // At each poll, newest first.
  std::deque<std::vector<EpochEvent>> batches_;
  Calculator calculator_;
};

class Epochs : public testing::Test, public Coordinator {
 protected:
  void StartWithoutTheLog(EpochEvent::Kind protocol) {
    source = RebalanceSource::kPoll;
    followed = log_works = false;
    Join(protocol);
    ASSERT_EQ(Settle(), 0);
  }
};

TEST_F(Epochs, VisitBetweenTwoPollsCountsTwiceWithAnySource) {
  StartWithoutTheLog(kConsumer);
  Join(kConsumer);
  Leave();
  EXPECT_EQ(Poll(), 2);
  source = RebalanceSource::kNone;
  Join(kConsumer);
  EXPECT_EQ(Poll(), 3);
  EXPECT_EQ(report.groups[0].recent_rebalances->front().count, 2);
  EXPECT_EQ(report.groups[0].recent_rebalances->back().joined_count, 1);
}

TEST_F(Epochs, TakeoversAndConversionsMakeNoJumpWithoutTheLog) {
  StartWithoutTheLog(kClassic);
  for (int i = 0; i < 20; ++i) Join(kClassic), Leave();
  Join(kConsumer);
  EXPECT_EQ(Poll(), 1);
  LeaveAndDowngrade();
  EXPECT_EQ(Poll(), 2);
  Leave();
  EXPECT_EQ(Poll(), 3);
  Join(kConsumer);
  EXPECT_EQ(Poll(), 4);
  Leave();
  EXPECT_EQ(Poll(), 5);
  Recreate(kConsumer);
  Join(kConsumer);
  EXPECT_EQ(Poll(), 6);
}

TEST_F(Epochs, OldAnswerIsNoNewGroup) {
  StartWithoutTheLog(kConsumer);
  for (const std::int32_t epoch : {500, 499, 500}) {
    ForgeEpoch(epoch);
    EXPECT_EQ(Poll(), 498);
  }
}

TEST_F(Epochs, LateRecordsOfADeletedGroupAreNotCountedForItsSuccessor) {
  log_late = 2;
  Poll();
  Join(kConsumer);
  Settle();
  Leave();
  const std::int64_t before = Poll();
  Recreate(kConsumer);
  listed = false;
  Poll();
  Join(kConsumer);
  listed = true;
  EXPECT_EQ(Poll(), before + 1);
  EXPECT_EQ(Settle(), before + 1);
}

TEST_F(Epochs, PollsCarryOnWhereTheLogWentSilent) {
  Poll();
  Join(kClassic);
  Join(kClassic);
  Leave();
  EXPECT_EQ(Settle(), 3);
  log_works = false;
  for (int i = 0; i < 4; ++i) Join(kClassic), Poll();
  followed = false;
  EXPECT_EQ(Settle(), 7);
}

TEST_F(Epochs, LogCarriesOnFromWhatThePollsCounted) {
  StartWithoutTheLog(kClassic);
  for (int i = 0; i < 4; ++i) Join(kClassic), Poll();
  Settle();
  followed = log_works = true;
  Join(kClassic);
  Leave();
  EXPECT_EQ(Settle(), 6);
}

TEST_F(Epochs, RecordWhoseMembersDoNotDecodeCountsByItsGeneration) {
  members_decode = false;
  Poll();
  Join(kClassic);
  Join(kClassic);
  Leave();
  EXPECT_EQ(Poll(), 3);
}

// A seeded history of one group. The checks hold after every poll.
class RandomGroup : public Coordinator {
 public:
  explicit RandomGroup(unsigned seed) : random_(seed) {
    first_epoch = OneIn(2) ? 1 : 2;
    members_decode = !OneIn(4);
    (OneIn(2) ? log_late : polls_late) = random_() % (RebalanceHistory::kSkew + 1);
  }

  bool OneIn(unsigned chances) { return random_() % chances == 0; }

  void JoinOrLeave(EpochEvent::Kind protocol) {
    if (Members() > 0 && OneIn(2)) {
      Leave();
      return;
    }
    Join(protocol);
  }

  void AnyRebalance() {
    if (Members() > 1 && Protocol() == kConsumer && OneIn(4)) {
      LeaveAndDowngrade();
      return;
    }
    if (Members() == 0 && OneIn(3)) {
      Recreate(Protocol());
      Join(Protocol());
      return;
    }
    JoinOrLeave(OneIn(3) ? kConsumer : kClassic);
  }

  void CheckedPoll() {
    const std::int64_t count = Poll();
    ASSERT_GE(count, last_count_);
    ASSERT_LE(count, truth);
    last_count_ = count;
  }

 private:
  std::mt19937 random_;
  std::int64_t last_count_ = 0;
};

template <typename Play>
void ForEachSeed(Play play) {
  for (unsigned seed = 0; seed < 400 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomGroup group(seed);
    play(group);
  }
}

TEST(AnyGroup, IsCountedExactlyWhileTheLogWorks) {
  ForEachSeed([](RandomGroup& group) {
    group.members_decode = true;
    group.Settle();
    for (int poll = 0; poll < 50; ++poll) {
      while (group.OneIn(2)) group.AnyRebalance();
      group.CheckedPoll();
    }
    EXPECT_EQ(group.Settle(), group.truth);
  });
}

TEST(AnyGroup, OfTheConsumerProtocolIsCountedExactlyWhateverTheLogDoes) {
  ForEachSeed([](RandomGroup& group) {
    group.Settle();
    group.Join(kConsumer);
    group.Settle();
    for (int poll = 0; poll < 50; ++poll) {
      if (group.OneIn(8)) group.followed = !group.followed;
      if (group.OneIn(8)) group.log_works = !group.log_works;
      while (group.OneIn(2)) group.JoinOrLeave(kConsumer);
      group.CheckedPoll();
    }
    EXPECT_EQ(group.Settle(), group.truth);
  });
}

TEST(AnyGroup, LosesNothingThatThePollsSawAndNeverCountsTooMuch) {
  ForEachSeed([](RandomGroup& group) {
    group.Settle();
    std::int64_t polls_with_a_change = 0;
    for (int poll = 0; poll < 50; ++poll) {
      if (group.OneIn(8)) group.followed = !group.followed;
      if (group.OneIn(8)) group.log_works = !group.log_works;
      const std::size_t members = group.Members();
      while (group.OneIn(2)) group.AnyRebalance();
      if (group.Members() != members) ++polls_with_a_change;
      group.CheckedPoll();
    }
    EXPECT_GE(group.Settle(), polls_with_a_change);
  });
}

}  // namespace
}  // namespace lagwatch::lag
