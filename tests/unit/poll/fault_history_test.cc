// Seeded histories of random faults, which also strike in mid-poll. The Stage holds every sample to
// the truth. Once all is mended, the samples must become whole again.
#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <random>

#include "kafka/protocol/share_groups.h"
#include "log/log.h"
#include "stage.h"

namespace lagwatch::poll::simulation {
namespace {

constexpr int kGroups = 6;
constexpr int kTopics = 3;
constexpr Duration kTroubledTime = 80s;
constexpr Duration kLongestFault = 25s;
constexpr std::array kSlowRequests{kafka::OffsetFetch::kApi.key, kafka::ListOffsets::kApi.key,
                                   kafka::DescribeShareGroupOffsets::kApi.key};

class History {
 public:
  explicit History(unsigned seed) : random_(seed), stage_(Between(2, 4)) {
    ChooseCluster();
    ChooseScope();
  }

  void Run() {
    for (int faults = Between(3, 12); faults > 0; --faults) {
      // Polls start every ten seconds, and most take a few milliseconds.
      const Duration into_poll = OneIn(2) ? Duration(Between(0, 40)) : Duration(Between(0, 9999));
      network_.At(kBeginning + (Between(0, 7) * 10s) + into_poll, [this] { Strike(); });
    }
    while (cluster_.now < kBeginning + kTroubledTime + kLongestFault) Poll();

    // A coordinator is doubted for 45 s at most, and a search for a group is repeated after 30 s.
    for (int polls = 0; polls < 6 && !stage_.Gaps().empty(); ++polls) Poll();
    EXPECT_EQ(stage_.Gaps(), "");
  }

  // With every byte of some answers in doubt, nothing can be true. But nothing may crash or hang.
  void RunWithDamagedAnswers() {
    stage_.audited = false;
    cluster_.rewrite_answer = [this](std::string& answer) {
      if (!OneIn(4)) return;
      const int place = Between(0, static_cast<int>(answer.size()) - 1);
      answer[place] = static_cast<char>(OneIn(2) ? Between(0, 255) : Between(-1, 2));
      if (OneIn(10)) answer.resize(place);
    };
    stage_.Poll(6);
  }

 private:
  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  bool OneIn(int count) { return Between(1, count) == 1; }
  BrokerId AnyBroker() { return BrokerId{Between(1, static_cast<int>(cluster_.brokers.size()))}; }
  std::string AnyGroup() { return absl::StrCat("group-", Between(0, kGroups - 1)); }
  std::string AnyTopic() { return absl::StrCat("topic-", Between(1, kTopics)); }

  void Poll() {
    stage_.Poll();
    for (const GroupReport& group : stage_.report.groups) {
      const auto happened = std::ranges::count_if(cluster_.records, [&](const LogRecord& record) {
        return record.group == group.name && record.event.epoch && record.time > kBeginning;
      });
      EXPECT_LE(group.rebalances.Or(0), happened) << group.name;
    }
  }

  void ChooseCluster() {
    old_ = OneIn(5);
    if (old_) cluster_.OfferOldVersions();
    cluster_.other_hash = OneIn(5);
    if (OneIn(3)) cluster_.log_state = static_cast<Log>(Between(1, 4));
    if (OneIn(5)) cluster_.session_lifetime = Between(5, 30) * 1s;
    if (OneIn(5)) cluster_.round_trip = 70ms;
    cluster_.CreateTopic("topic-0", 2);  // It stays, so that each group has some commit.
    for (int topic = 1; topic <= kTopics; ++topic)
      cluster_.CreateTopic(absl::StrCat("topic-", topic), Between(1, 3));
    for (int group = 0; group < kGroups - 1; ++group) CreateGroup(absl::StrCat("group-", group));
  }

  void ChooseScope() {
    config::Scope& scope = stage_.settings.scope;
    if (OneIn(3)) {
      scope.group_names = {"group-0", "group-1", "group-5"};
    } else if (OneIn(4)) {
      scope.total_shards = 2;
    }
    if (OneIn(5)) stage_.settings.rebalance_mode = config::RebalanceMode::kPoll;
  }

  void CreateGroup(const std::string& id) {
    const Kind classic = OneIn(3) ? Kind::kCommitsOnly : Kind::kClassic;
    const Kind kind = old_ ? classic : static_cast<Kind>(Between(0, 4));
    cluster_.CreateGroup(id, {.kind = kind, .topics = {"topic-0", AnyTopic()}});
  }

  void Later(std::function<void()> mend) {
    network_.At(cluster_.now + Duration(Between(1, static_cast<int>(kLongestFault.count()))),
                std::move(mend));
  }

  void Strike() {
    const int dice = Between(0, 2);
    if (dice == 0) HarmBroker();
    if (dice == 1) ChangeTopicOrGroup();
    if (dice == 2) Disturb();
  }

  void HarmBroker() {
    const BrokerId id = AnyBroker();
    SimulatedBroker& broker = cluster_.brokers.at(id);
    switch (Between(0, 5)) {
      case 0:
      case 1:
        network_.SetState(id, OneIn(2) ? State::kKilled : State::kFrozen);
        if (OneIn(2)) Fence(id);
        break;
      case 2:
        broker.loading = true;
        break;
      case 3:
        broker.throttle = Duration(Between(100, 6000));
        break;
      case 4:
        broker.delays[kSlowRequests.at(Between(0, 2))] = Duration(Between(100, 6000));
        break;
      default:
        network_.CutConnections(id);
        return;
    }
    Later([this, id, &broker] {
      broker = {};
      network_.SetState(id, State::kRunning);
    });
  }

  void Fence(BrokerId id) {
    cluster_.brokers.at(id).fenced = true;
    for (PartitionId partition = 0; std::cmp_less(partition, cluster_.log.size()); ++partition) {
      if (cluster_.log[partition].leader == id) MoveCoordinators(partition);
    }
  }

  // Only an offsets log that can be seen, Kafka's hash and leader epochs show that a coordinator is
  // behind; and nothing shows a partition that leaves and comes back within one poll.
  void MoveCoordinators(PartitionId partition) {
    const bool shows = !old_ && !cluster_.other_hash && cluster_.log_state != Log::kHidden &&
                       cluster_.now - cluster_.log[partition].moved > 60s;
    const BrokerId to = AnyBroker();
    if (to == cluster_.log[partition].leader) return;
    cluster_.MoveCoordinators(partition, to, Duration(shows ? Between(0, 20'000) : 0));
  }

  void ChangeTopicOrGroup() {
    const std::string topic = AnyTopic();
    const std::string group = AnyGroup();
    const auto known = cluster_.topics.find(topic);
    const int dice = Between(0, 5);
    if (dice <= 2 && known == cluster_.topics.end()) {
      cluster_.CreateTopic(topic, 2);
    } else if (dice == 0) {
      cluster_.DeleteTopic(topic);
    } else if (dice == 1) {
      known->second.leaders.push_back(AnyBroker());
    } else if (dice == 2) {
      known->second.leaders.assign(known->second.leaders.size(), AnyBroker());
    } else if (!cluster_.groups.contains(group)) {
      CreateGroup(group);
    } else if (dice == 3) {
      cluster_.DeleteGroup(group);
    } else if (cluster_.groups.at(group).kind != Kind::kCommitsOnly) {
      cluster_.Rebalance(group, Between(0, 3));
    }
  }

  void Disturb() {
    const int dice = Between(0, 5);
    if (dice <= 1) {
      MoveCoordinators(Between(0, 5));
      return;
    }
    if (dice == 2) {
      network_.PauseProcess(Duration(Between(100, 25'000)));
      return;
    }
    if (dice == 3) {
      cluster_.unlisted_topics.insert(AnyTopic());
      Later([this] { cluster_.unlisted_topics.clear(); });
      return;
    }
    cluster_.rewrite_metadata = [liar = AnyBroker(), lie = Between(0, 2)](BrokerId broker,
                                                                          auto& response) {
      if (broker != liar) return;
      if (lie == 0) response.cluster_id.reset();
      if (lie == 1) response = {};
      if (lie == 2) response = {.error = kafka::Error::kRebootstrapRequired};
    };
    Later([this] { cluster_.rewrite_metadata = nullptr; });
  }

  std::mt19937 random_;
  Stage stage_;
  SimulatedCluster& cluster_ = stage_.cluster;
  SimulatedNetwork& network_ = stage_.network;
  bool old_ = false;
};

// LAGWATCH_FIRST_SEED moves on to other histories, or to the one that failed.
void ForSeeds(unsigned count, void (History::*run)()) {
  log::Configure(log::Level::kError, log::Format::kLogfmt);
  const char* given = std::getenv("LAGWATCH_FIRST_SEED");
  const auto first = static_cast<unsigned>(given == nullptr ? 0 : std::stoul(given));
  for (unsigned seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    History history(seed);
    (history.*run)();
  }
}

TEST(FaultHistories, EverySampleIsTrueAndTheyBecomeWholeAgain) { ForSeeds(2000, &History::Run); }

TEST(FaultHistories, DamagedAnswersNeitherCrashNorHang) {
  ForSeeds(300, &History::RunWithDamagedAnswers);
}

}  // namespace
}  // namespace lagwatch::poll::simulation
