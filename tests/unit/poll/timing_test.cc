// Things that happen late, or between two steps of a poll, on a simulated cluster.
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "log/log.h"
#include "stage.h"

namespace lagwatch::poll::simulation {
namespace {

// A client of one broker, which takes a second over each request.
class LateAnswer : public testing::Test {
 protected:
  static constexpr BrokerId kBroker{1};

  LateAnswer() {
    cluster.brokers[kBroker].delays[kafka::Metadata::kApi.key] = 1s;
    client.SetBrokers(addresses);
  }

  // Adds the topic that the answer is about to `answers`, behind the one that was asked about.
  void AskAbout(std::string_view topic) {
    const kafka::Metadata request{.topics = std::vector<kafka::Metadata::Topic>{{topic}}};
    client.Send<kafka::Metadata>(
        kBroker, request, [this, topic](const auto&, auto& response, Exchange&) {
          answers.push_back(absl::StrCat(topic, ": ", response.value().topics.at(0).name));
        });
  }

  void RunFor(Duration time) {
    loop.RunUntil(cluster.now + time, [] { return false; });
  }

  SimulatedCluster cluster{1};
  SimulatedNetwork network{cluster};
  EventLoop loop{network};
  ErrorTracker errors{"late", [](const std::string&, const std::string&) {}};
  const kafka::Credentials credentials = kafka::Credentials::Read({.servers = {"b1:1"}}).value();
  ClusterClient client{loop,
                       {.session = network.StartSession("late", credentials).value(),
                        .errors = &errors,
                        .silence_limit = 4s}};
  const BrokerAddresses addresses{{kBroker, {"b1", 1}}};
  std::vector<std::string> answers;
};

TEST_F(LateAnswer, OfABrokerThatLeftAndCameBackCompletesNoRequest) {
  AskAbout("old");
  RunFor(500ms);
  ASSERT_EQ(network.requests["Metadata"], 1);
  client.SetBrokers({});
  client.SetBrokers(addresses);
  AskAbout("new");
  RunFor(10s);
  EXPECT_THAT(answers, testing::ElementsAre("new: new"));
}

TEST_F(LateAnswer, ToARequestThatWasGivenUpCompletesNeitherItNorTheNext) {
  AskAbout("old");
  client.AwaitQuietly(cluster.now + 500ms);
  ASSERT_EQ(network.requests["Metadata"], 1);
  AskAbout("new");
  RunFor(10s);
  EXPECT_THAT(answers, testing::ElementsAre("new: new"));
}

// The group `billing` has stopped reading `orders`, so only a rebalance writes it a record.
class QuietGroup : public testing::Test, public Stage {
 protected:
  QuietGroup() {
    log::Configure(log::Level::kError, log::Format::kLogfmt);
    cluster.CreateTopic("orders", 3);
    cluster.topics["orders"].keeps_all = true;
    cluster.CreateGroup("billing", {.topics = {"orders"}, .fixed_commit = Offset{0}});
  }

  // Runs `action` once, just before a broker next answers a request of `api`.
  void BeforeNext(const kafka::Api& api, std::function<void()> action) {
    network.before_answer = [key = api.key, action = std::move(action), due = true](
                                BrokerId, const kafka::Api& asked) mutable {
      if (!due || asked.key != key) return;
      due = false;
      action();
    };
  }

  void KillABrokerOtherThanItsCoordinator() {
    const BrokerId other{cluster.CoordinatorOf("billing") == BrokerId{3} ? 2 : 3};
    network.SetState(other, State::kKilled);
    ASSERT_EQ(Poll().brokers.at(std::to_underlying(other) - 1).up, false);
  }
};

TEST_F(QuietGroup, ThatWakesAsTheLogStartsAreReadHasNoCommitBeforeThem) {
  Poll(3);
  BeforeNext(kafka::ListOffsets::kApi, [&] {
    cluster.groups["billing"].fixed_commit.reset();
    cluster.topics["orders"].keeps_all = false;  // Retention follows the group.
  });
  Poll();
  ASSERT_EQ(Gaps(), "");
  const PartitionSample& partition = sample.topics.back().partitions.at(0);
  EXPECT_GT(partition.start, Offset{0});
  EXPECT_LE(partition.start, Sampled("billing")->commits->at(0).commits[0].offset);
}

// The end of the offsets log must be read after the groups. A follower that reached an earlier end
// without the rebalance's record would be taken as proof that the log lacks the group.
TEST_F(QuietGroup, ThatRebalancesInMidPollIsStillCountedFromTheLog) {
  ASSERT_EQ(Poll(3).rebalance_source, RebalanceSource::kLog);
  SimulatedBroker& coordinator = cluster.brokers[cluster.CoordinatorOf("billing")];
  coordinator.delays[kafka::DescribeGroups::kApi.key] = 2s;
  // By the next poll, the follower will be past this poll's start but short of the rebalance.
  cluster.follower_delay = 9s;
  BeforeNext(kafka::DescribeGroups::kApi, [&] { cluster.Rebalance("billing", 2); });
  Poll();
  coordinator.delays.clear();

  for (int poll = 0; poll < 3; ++poll) EXPECT_EQ(Poll().rebalance_source, RebalanceSource::kLog);
  EXPECT_EQ(Reported("billing")->rebalances, 1);
}

TEST_F(QuietGroup, GoesWhenItIsDeletedThoughAnotherBrokerIsDown) {
  Poll(2);
  KillABrokerOtherThanItsCoordinator();
  ASSERT_TRUE(Sampled("billing"));
  cluster.DeleteGroup("billing");
  Poll();
  EXPECT_FALSE(Sampled("billing"));
}

TEST_F(QuietGroup, LosesATopicThatIsDeletedWhileOneOfItsLeadersIsDown) {
  Poll(2);
  KillABrokerOtherThanItsCoordinator();
  ASSERT_EQ(sample.topics.back().name, "orders");
  cluster.DeleteTopic("orders");
  Poll();
  EXPECT_EQ(std::ranges::count(sample.topics, "orders", &TopicSample::name), 0);
  EXPECT_THAT(Reported("billing")->topics, testing::IsEmpty());
}

TEST_F(QuietGroup, IsCountedByThePollsOnceTheFollowerIsSlowerThanTheLog) {
  ASSERT_EQ(Poll(3).rebalance_source, RebalanceSource::kLog);
  for (int poll = 0; poll < 8; ++poll) {
    cluster.follower_delay += settings.poll.interval / 2;  // It reads at half the log's speed.
    Poll();
  }
  EXPECT_EQ(sample.rebalance_source, RebalanceSource::kPoll);
  EXPECT_EQ(errors["Fetch TIMED_OUT"], 1);
  cluster.Rebalance("billing", 2);
  Poll();
  EXPECT_EQ(Reported("billing")->rebalances, 1);

  cluster.follower_delay = 0s;
  EXPECT_EQ(Poll(32).rebalance_source, RebalanceSource::kLog) << "it is tried again";
}

}  // namespace
}  // namespace lagwatch::poll::simulation
