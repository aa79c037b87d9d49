// What must hold after every poll of any history. A failure names its seed.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "simulation.h"

namespace lagwatch::lag {
namespace {

constexpr PartitionId kPartitions = 2;
constexpr int kPolls = 120;
constexpr double kRounding = 0.05;  // A partition's seconds are a float.

// PROPERTY_SEEDS=5000 searches further.
unsigned Seeds() {
  const char* wanted = std::getenv("PROPERTY_SEEDS");
  return wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 25;
}

// Producers and consumers that change their ways at random, on a cluster that now and then fails.
class History : public Simulation {
 public:
  // Only an honest history has right clocks, and nothing unreadable beyond single markers.
  History(unsigned seed, bool honest) : random_(seed), honest_(honest) {
    may_read = OneIn(2);
    transactional_ = OneIn(3);
    if (OneIn(4)) settings.poll.probe_budget = Below(10);
    if (OneIn(4)) loses_answer = [this] { return OneIn(10); };
    if (seed % 3 == 2) polls_late = [this] { return 1 + static_cast<int>(Below(6)); };
    Topic().retention = {.compacts = !honest && OneIn(2), .deletes_after = 48h};
    Pass(Below(200) * 7min, [this] { Produce(); }, 7min);
    for (const char* group : {"a", "b", kGroup}) {
      for (PartitionId id = 0; id < kPartitions; ++id)
        Commit(id, kTopic, group) = Below(Partition(id).end + 1);
    }
    PollNow();
  }

  void Advance() {
    if (OneIn(40)) Pass(Below(60) * 17s, [this] { Produce(); }, 17s);
    Pass(10s, [this] { Produce(); }, 2500ms);
    for (auto& [name, group] : groups) Consume(group, speeds_[name]);
    Disturb();
    if (!honest_) Corrupt();
    Rebalance();
    PollNow();
  }

  std::int64_t rebalances = 0;

 private:
  std::int64_t Below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  bool OneIn(int chances) { return Below(chances) == 0; }
  Log& AnyPartition() { return Partition(static_cast<PartitionId>(Below(kPartitions))); }

  void Produce() {
    if (OneIn(30)) busy_ = !busy_;
    if (!busy_) return;
    if (transactional_) {
      AnyPartition().WriteTransaction(1 + Below(8));
    } else {
      AnyPartition().Write(OneIn(20) ? 100 : Below(8));
    }
  }

  void Consume(SimulatedGroup& group, std::int64_t& speed) {
    if (OneIn(15)) speed = OneIn(2) ? 0 : 1 << Below(9);
    for (auto& [id, offset] : group.commits[kTopic]) {
      offset = std::min(Partition(id).end, offset + Below(speed + 1));
      if (OneIn(100)) offset = Below(Partition(id).end + (honest_ ? 1 : 50));
    }
    group.reachable = !OneIn(group.reachable ? 50 : 1) || OneIn(5);
  }

  void Disturb() {
    Log& log = AnyPartition();
    if (OneIn(log.reachable ? 40 : 3)) log.reachable = !log.reachable;
    if (OneIn(40)) log.DeleteBefore(log.start + Below(log.end - log.start + 1));
  }

  void Corrupt() {
    Log& log = AnyPartition();
    const auto held = [&] { return log.start + Below(log.end - log.start + 1); };
    if (OneIn(15)) {
      const Duration error = (Below(2001) - 1000) * (OneIn(2) ? 1s : 100000s);
      log.stamp = [error](WallTime time) { return time + error; };
    }
    if (OneIn(15)) log.WriteTransaction(Below(50), Log::Kind::kAborted);
    if (const auto from = held(); OneIn(20)) log.Compact(from, from + Below(200));
    if (OneIn(60)) log.Truncate(held());
    if (OneIn(60)) now.wall += (Below(3) - 1) * 1h;
    if (OneIn(150)) {
      const Retention retention = Topic().retention;
      topics.clear();
      Topic().retention = retention;
      Partition(kPartitions - 1);
    }
  }

  void Rebalance() {
    const bool was_following = source == RebalanceSource::kLog;
    if (OneIn(20)) source = OneIn(2) ? RebalanceSource::kLog : RebalanceSource::kPoll;
    while (OneIn(4)) {
      SetMembers({Owning(std::to_string(Below(3)), {0}), Owning("z", {1})});
      ++rebalances;
      if (!was_following || source != RebalanceSource::kLog) continue;
      events.push_back({.group = kGroup,
                        .epoch = static_cast<std::int32_t>(rebalances),
                        .membership = std::make_shared<const Membership>(*Group().membership)});
    }
  }

  std::mt19937_64 random_;
  bool honest_;
  bool transactional_ = false;
  bool busy_ = true;
  std::map<std::string, std::int64_t> speeds_;
};

template <typename Check>
void ForEachPoll(bool honest, Check check) {
  for (unsigned seed = 0; seed < Seeds(); ++seed) {
    History history(seed, honest);
    for (int poll = 1; poll <= kPolls && !testing::Test::HasFailure(); ++poll) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", poll " << poll);
      const Report before = history.report;
      history.Advance();
      check(history, before);
    }
  }
}

void ExpectPartsAddUp(History& history, const std::string& name) {
  const TopicLag& lag = history.Lag(kTopic, name);
  Maybe<OffsetCount> sum;
  Maybe<OffsetCount> most;
  for (const PartitionLag& row : lag.partitions) {
    const Log& log = history.Partition(row.partition);
    const bool fresh = log.reachable && history.Group(name).reachable;
    EXPECT_EQ(row.flags.Has(Flag::kUnknown), !fresh);
    if (fresh) {
      const auto committed = history.Commit(row.partition, kTopic, name);
      EXPECT_EQ(row.lag, std::max<OffsetCount>(0, log.end - committed));
    }
    if (row.lag) sum = sum.Or(0) + *row.lag;
    most = std::max(most, row.lag);
    EXPECT_LE(row.seconds.Or(0), lag.seconds.Or(0));
  }
  EXPECT_EQ(lag.lag_sum, sum);
  EXPECT_EQ(lag.lag_max, most);
  EXPECT_EQ(history.Reported(name).lag_sum, sum);
}

void ExpectRealNumbers(const TopicLag& lag) {
  EXPECT_TRUE(std::isfinite(lag.seconds.Or(0)));
  for (const auto value :
       {lag.catchup_seconds, lag.retention_headroom_seconds, lag.produce_rate, lag.consume_rate})
    EXPECT_TRUE(std::isfinite(value.Or(0)));
  // A negative number or NaN would read as unknown.
  EXPECT_EQ(bool(lag.seconds), bool(lag.uncertainty_seconds));
  EXPECT_GE(lag.lost_offsets, 0);
}

TEST(AnyHistory, GivesNumbersThatAgreeAndCountersThatNeverFall) {
  ForEachPoll(false, [](History& history, const Report& before) {
    for (std::size_t i = 0; i < history.report.groups.size(); ++i) {
      const GroupReport& group = history.report.groups[i];
      ExpectPartsAddUp(history, group.name.ToString());
      ExpectRealNumbers(group.topics.at(0));
      EXPECT_EQ(group.reason.empty(), group.status == Status::kOk);
      EXPECT_FALSE(FlagsOf(group.topics[0]).contains("unknown") && group.status == Status::kOk);
      EXPECT_GE(group.rebalances, before.groups[i].rebalances);
      EXPECT_GE(group.rewinds, before.groups[i].rewinds);
    }
    EXPECT_LE(*history.Reported().rebalances, history.rebalances);
    EXPECT_LE(history.rounds, static_cast<std::int64_t>(Timeline::kMaxPoints));
  });
}

TEST(HonestHistory, HasTheTruthInsideTheUncertainty) {
  std::int64_t bounded = 0;
  ForEachPoll(true, [&](History& history, const Report&) {
    for (const GroupReport& group : history.report.groups) {
      const TopicLag& lag = group.topics.at(0);
      if (!lag.seconds) continue;
      double truth = 0;
      for (const PartitionLag& row : lag.partitions) {
        if (!row.committed || row.flags.Has(Flag::kTrailing)) continue;
        truth = std::max(truth,
                         history.Partition(row.partition).Wait(std::to_underlying(*row.committed)));
      }
      EXPECT_NEAR(*lag.seconds, truth, *lag.uncertainty_seconds + kRounding) << group.name;
      bounded += truth > 0 && std::isfinite(*lag.uncertainty_seconds) ? 1 : 0;
    }
  });
  EXPECT_GT(bounded, Seeds() * kPolls) << "an infinite uncertainty proves nothing";
}

TEST(HonestHistory, CallsAStallOnlyWhereARecordHasWaited) {
  std::int64_t stalls = 0;
  ForEachPoll(true, [&](History& history, const Report&) {
    for (const GroupReport& group : history.report.groups) {
      for (const PartitionLag& row : group.topics.at(0).partitions) {
        if (!row.flags.Has(Flag::kStalled) || row.flags.Has(Flag::kUnknown) ||
            row.flags.Has(Flag::kBehindLog))
          continue;
        ++stalls;
        // The clock may have started at a marker, a poll or two before the record.
        EXPECT_GE(history.Partition(row.partition).Wait(std::to_underlying(*row.committed)), 90);
      }
    }
  });
  EXPECT_GT(stalls, Seeds());
}

TEST(Timeline, HoldsAFixedNumberOfPointsWhateverIsAskedOfIt) {
  Simulation kafka;
  Log& log = kafka.Partition();
  kafka.Pass(24h * 3650, [&] { log.Write(); }, 24h);
  kafka.Pass(24h * 100, [&] { log.Write(); }, 1h);
  kafka.Pass(24h, [&] { log.Write(); }, 1min);
  kafka.Pass(1h, [&] { log.Write(); });
  kafka.Pass(1min, [&] { log.Write(); }, 50ms);
  const Precision precision{.now = kafka.now, .interval = 10ms};
  Timeline timeline;
  timeline.Observe(Offset{log.end}, kafka.now.steady, kafka.now.steady, precision);
  for (Offset offset{0}; offset < Offset{log.end}; offset = offset + 1) {
    while (const auto time =
               timeline.NextProbe(offset, timeline.Locate(offset, precision), precision)) {
      Question question{.time = kafka.now.ToWall(*time)};
      log.Answer(question);
      timeline.Learn(
          offset, *time, question.offset,
          question.timestamp.transform([&](WallTime stamp) { return kafka.now.ToSteady(stamp); }),
          precision);
    }
  }
  EXPECT_EQ(timeline.Size(), Timeline::kMaxPoints);
  timeline.Thin(Offset{0}, Offset{0}, precision);
  EXPECT_EQ(timeline.Size(), Timeline::kFinePoints);
}

}  // namespace
}  // namespace lagwatch::lag
