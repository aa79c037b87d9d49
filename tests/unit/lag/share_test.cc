// Share groups, on a model of the state that a broker keeps and tells of one partition.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "running_group.h"

namespace lagwatch::lag {
namespace {

using testing::HasSubstr;

class ShareGroup : public testing::Test, public Simulation {
 protected:
  using Simulation::Run;

  ShareGroup() {
    Group().protocol = kShareProtocol;
    SetMembers({Owning("a", {0}), Owning("b", {0})});
    Group().membership->shares_partitions = true;
    edit_sample = [this](Sample& sample) {
      const OffsetCount lag = log.end - stored_start_ - stored_complete_;
      sample.groups.at(0).commits =
          std::make_shared<const Commits>(Commits{{kTopic, {{0, Offset{stored_start_}, lag}}}});
      log.Write(written_meanwhile());
      sample.topics.at(0).partitions.at(0).end = Offset{log.end};
    };
    Run(5min, keep_up);
    statuses.clear();
  }

  // Accepts up to `most` records in one acknowledgement. As in Kafka, the state is stored before
  // the start offset moves.
  void Accept(std::int64_t most = 1'000'000) {
    const auto before = complete_.size();
    for (std::int64_t offset = start_; offset < log.end && most > 0; ++offset) {
      if (offset != poison && complete_.insert(offset).second) --most;
    }
    if (complete_.size() == before) return;
    stored_start_ = start_;
    stored_complete_ = std::ssize(complete_);
    while (complete_.erase(start_) > 0) ++start_;
  }

  void ResetTo(std::int64_t offset) {
    start_ = stored_start_ = offset;
    stored_complete_ = 0;
    complete_.clear();
  }

  void Restart() {
    std::destroy_at(&calculator);
    std::construct_at(&calculator);
    statuses.clear();
  }

  [[nodiscard]] double TrueWait() const { return log.Wait(start_); }

  Log& log = Partition();
  std::int64_t poison = -1;
  // Between the broker's reading of the end and lagwatch's.
  std::function<std::int64_t()> written_meanwhile = [] { return 0; };
  const Step write = [this] { log.Write(10); };
  const Step keep_up = [this] { log.Write(10), Accept(); };

 private:
  std::int64_t start_ = 0;
  std::set<std::int64_t> complete_;
  std::int64_t stored_start_ = 0;
  std::int64_t stored_complete_ = 0;
};

TEST_F(ShareGroup, ShowsTheBrokersOwnStartOffsetAndLagAndNoOwner) {
  written_meanwhile = [] { return 3; };
  log.Write(7);
  PollNow();
  const PartitionLag row = Lag().partitions[0];
  EXPECT_EQ(row.committed, Offset{log.end - 20});
  EXPECT_EQ(row.lag, 7);
  EXPECT_FALSE(row.owner || row.flags.Any());
}

TEST_F(ShareGroup, CompletedRecordsAfterTheStartOffsetHaveNoAgeAndAreNoLoss) {
  Run(3h);
  log.DeleteBefore(log.end);
  Run(10min);
  EXPECT_EQ(Lag().seconds, 0.0);
  Pass(7s, write, 7s);
  Poll();
  EXPECT_NEAR(*Lag().seconds, 10, 10);
  EXPECT_EQ(statuses, Statuses{kOk});
  EXPECT_EQ(*Lag().missed, MissedOffsets{});
}

TEST_F(ShareGroup, StopsWithoutMembersAndStallsWithThem) {
  EXPECT_LE(RunUntil(kStalled, write), kInTime);
  EXPECT_THAT(Reported().reason, HasSubstr("no progress for at least 2m"));
  EXPECT_NEAR(*Lag().seconds, TrueWait(), 10);
  SetMembers({}, GroupState::kEmpty);
  Poll(1, write);
  EXPECT_EQ(Reported().status, kStopped);
}

TEST_F(ShareGroup, ThatIsSlowFallsBehind) {
  EXPECT_LE(RunUntil(kFallingBehind, [this] { log.Write(10), Accept(5); }), 5min);
  EXPECT_NEAR(*Lag().consume_rate, 5, 0.5);
  EXPECT_NEAR(*Lag().seconds, TrueWait(), 10);
}

TEST_F(ShareGroup, RecordThatIsLeftBehindStallsItAlsoAcrossARestart) {
  poison = log.end + 4;
  EXPECT_LE(RunUntil(kStalled, keep_up), kInTime);
  EXPECT_EQ(Lag().lag_sum, 1);
  EXPECT_NEAR(*Lag().seconds, TrueWait(), 10);
  EXPECT_NEAR(*Lag().consume_rate, 10, 4);
  EXPECT_THAT(Reported().reason, HasSubstr("orders/0 offset " + std::to_string(poison)));

  Restart();
  EXPECT_LE(RunUntil(kStalled, keep_up), kInTime);
  EXPECT_FALSE(statuses.contains(kOk));
  EXPECT_NEAR(*Lag().seconds, TrueWait(), 20);

  poison = -1;
  Poll(1, keep_up);
  EXPECT_EQ(Reported().status, kOk);
  EXPECT_EQ(*Lag().missed, MissedOffsets{});
  EXPECT_EQ(Reported().rewinds, 0);
}

TEST_F(ShareGroup, LongJobsThatOverlapAreNoStall) {
  poison = log.end;
  log.Write(2);
  Accept();
  Run(30s);
  log.Write(1);
  Accept();
  Run(60s);
  poison = log.end;  // The first job ends, and another begins.
  log.Write(1);
  Accept();
  Run(100s);
  poison = -1;
  Accept();
  Run(5min);
  EXPECT_EQ(statuses, Statuses{kOk});
}

TEST_F(ShareGroup, LastRecordOfAQuietTopicIsNotTakenForAMarker) {
  may_read = false;
  poison = log.end;
  log.Write(1);
  EXPECT_LE(RunUntil(kStalled), kInTime);
}

TEST_F(ShareGroup, ResetIsARewindAndItsFirstBatchLeavesNothingBehind) {
  ResetTo(100);
  Poll();
  EXPECT_EQ(Reported().rewinds, 1);
  Accept(2000);
  Poll(3);
  EXPECT_NEAR(*Lag().seconds, TrueWait(), 15);
}

TEST_F(ShareGroup, IsBlockedByATransactionThatItWaitsFor) {
  written_meanwhile = [] { return 2; };
  log.open_from = log.end;
  EXPECT_LE(RunUntil(kBlocked, write), 17min);
  EXPECT_EQ(statuses, (Statuses{kOk, kBlocked}));
}

TEST_F(ShareGroup, RecordsWrittenDuringAPollAreNeitherProgressNorARewind) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  written_meanwhile = [&] { return random() % 30; };
  for (int round = 0; round < 20; ++round) {
    SCOPED_TRACE(round);
    Run(2min, keep_up);
    statuses.clear();
    Run(40min, [&] { log.Write(static_cast<std::int64_t>(random() % 20)), Accept(40); });
    EXPECT_EQ(statuses, Statuses{kOk});

    Run(kInTime, write);
    EXPECT_EQ(Reported().status, kStalled);
    EXPECT_THAT(Reported().reason, HasSubstr("no progress"));
    EXPECT_EQ(Reported().rewinds, 0);
    Restart();
  }
}

}  // namespace
}  // namespace lagwatch::lag
