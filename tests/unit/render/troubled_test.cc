#include <gmock/gmock.h>

#include <random>
#include <set>

#include "render/troubled_partitions.h"

namespace lagwatch::render {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

// One group on 50 partitions.
class Troubled : public testing::Test {
 protected:
  Troubled() {
    for (PartitionId id = 0; id < 50; ++id) rows.push_back({.lag = 10, .partition = id});
  }

  std::set<PartitionId> Poll() {
    now_ += 10s;
    group.topics[0].partitions = PackedRows<PartitionLag>(rows);
    Report report{.taken = {.steady = now_}, .groups = {group}};
    troubled_.Choose(report);
    std::set<PartitionId> served;
    for (const PartitionLag& row : report.groups[0].topics[0].partitions) {
      if (row.served) served.insert(row.partition);
    }
    return served;
  }

  GroupReport group{.name = "billing", .status = Status::kOk, .topics = {{.topic = "orders"}}};
  std::vector<PartitionLag> rows;

 private:
  TroubledPartitions troubled_;
  Instant now_;
};

TEST_F(Troubled, HealthyAndInactiveGroupsHaveNone) {
  rows[7].lag = 1000;
  EXPECT_THAT(Poll(), IsEmpty());
  rows[7].flags.Set(Flag::kStalled);
  group.status = Status::kInactive;
  EXPECT_THAT(Poll(), IsEmpty());
}

TEST_F(Troubled, StalledPartitionIsServedHoweverSmallItsLagAndForAWhileAfterwards) {
  group.status = Status::kStalled;
  rows[7].flags.Set(Flag::kStalled);
  rows[8].lag = 1000;
  EXPECT_THAT(Poll(), ElementsAre(7));
  group.status = Status::kOk;
  for (int poll = 1; poll < 90; ++poll) EXPECT_THAT(Poll(), ElementsAre(7));
  EXPECT_THAT(Poll(), IsEmpty());
}

TEST_F(Troubled, ChoiceStandsWhileTheWorstTakeTurnsAndYieldsToACulprit) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  group.status = Status::kFallingBehind;
  std::set<std::set<PartitionId>> choices;
  for (int poll = 0; poll < 500; ++poll) {
    for (PartitionLag& row : rows) row.lag = 1000 + static_cast<OffsetCount>(random() % 500);
    choices.insert(Poll());
  }
  EXPECT_THAT(choices, ElementsAre(testing::SizeIs(TroubledPartitions::kWorstOfAGroup)));

  rows[48].lag = 10'000;
  group.diagnosis = std::make_shared<Diagnosis>(Cause::kHotPartition, "orders", 49);
  EXPECT_THAT(Poll(), testing::IsSupersetOf({48, 49}));
}

}  // namespace
}  // namespace lagwatch::render
