#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <semaphore>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "outside/name_register.h"
#include "outside/source_watch.h"

namespace lagwatch::outside {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

// A source with one group on one partition, whose reads end when the test lets them.
class SlowSource : public testing::Test {
 protected:
  struct Store {
    std::counting_semaphore<> permits{0};
    std::atomic<int> reads = 0;
    Position position;
  };

  ~SlowSource() override { store_->permits.release(); }

  // A poll that does not wait for the source, in which the log starts at `start`.
  GroupSample Poll(int start, Duration timeout = 1h) {
    watch_.BeginPoll({[](const std::string&) { return true; }, timeout}, timeout);
    watch_.Ask();
    const TopicSample topic{.name = "orders", .partitions = {{.start = Offset{start}}}};
    return watch_.Conclude({}, {&topic, 1}).at(0).group;
  }

  // Lets the read under way find this, and gives the poll that takes the answer in.
  GroupSample Answer(int committed, int start, std::vector<Member> members = {},
                     Duration timeout = 1h) {
    const GroupState state = members.empty() ? GroupState::kEmpty : GroupState::kStable;
    store_->position = {{{"orders", {{0, Offset{committed}}}}}, {state, std::move(members)}};
    const std::size_t errors = errors_.size();
    store_->permits.release();
    for (;; std::this_thread::yield()) {
      GroupSample group = Poll(start, timeout);
      if (group.membership || errors_.size() > errors) return group;
    }
  }

  [[nodiscard]] int Reads() const { return store_->reads; }
  [[nodiscard]] const Names& Errors() const { return errors_; }

 private:
  std::shared_ptr<Store> store_ = std::make_shared<Store>();
  Names errors_;
  Reporting reporting_{"",
                       [this](const auto&, const std::string& error) { errors_.push_back(error); }};
  SourceWatch watch_{{.protocol = "spark",
                      .group = "job",
                      .read =
                          [store = store_](const Request&) {
                            ++store->reads;
                            store->permits.acquire();
                            return std::vector<Group>{{"job", store->position}};
                          }},
                     reporting_};
};

TEST_F(SlowSource, HasOneReadAtATimeAndItsAnswerServesALaterPoll) {
  while (Reads() == 0) Poll(0);
  for (int poll = 0; poll < 100; ++poll) EXPECT_EQ(Poll(0).commits, nullptr);
  EXPECT_EQ(Reads(), 1);
  EXPECT_EQ(Answer(8, 0).commits->at(0).commits[0].offset, Offset{8});
  EXPECT_EQ(Poll(0).commits, nullptr);
}

TEST_F(SlowSource, LateCommitIsBehindTheLogOnlyIfItWasWhenAskedFor) {
  Poll(0);
  Answer(8, 0);
  EXPECT_EQ(Answer(8, 20).commits, nullptr);
  EXPECT_NE(Answer(8, 20).commits, nullptr);
}

TEST_F(SlowSource, AnswerAfterTheTimeoutIsNotUsed) {
  Poll(0);
  std::this_thread::sleep_for(5ms);
  EXPECT_EQ(Answer(8, 0, {}, 1ms).commits, nullptr);
  while (Reads() < 2) EXPECT_EQ(Poll(0, 1ms).commits, nullptr);
  EXPECT_EQ(Errors().at(0), "NO_ANSWER");
}

TEST_F(SlowSource, MembersSettleOnceReadTwice) {
  const Member a{.id = "a"};
  const Member b{.id = "b"};
  Poll(0);
  EXPECT_EQ(Answer(8, 0, {a}).state, GroupState::kStable);
  EXPECT_EQ(Answer(8, 0, {a, b}).state, GroupState::kRebalancing);
  EXPECT_EQ(Answer(8, 0, {a, b}).state, GroupState::kStable);
  EXPECT_EQ(Answer(8, 0, {}).state, GroupState::kEmpty);
}

// One sample's groups as "NAME:PROTOCOL", given Kafka's in that form and the others' names.
Names Merge(NameRegister& names, const Names& kafka, const Names& spark, const Names& storm = {}) {
  const Source of_spark{.protocol = "spark", .qualifier = "spark/"};
  const Source of_storm{.protocol = "storm", .qualifier = "storm/root/"};
  std::vector<Candidate> groups;
  for (const std::string& group : kafka) {
    const auto colon = group.find(':');
    groups.push_back({{group.substr(0, colon), group.substr(colon + 1)}});
  }
  std::vector<NameRegister::Claim> claims;
  for (const std::string& name : spark) claims.push_back({{{name, "spark"}}, &of_spark});
  for (const std::string& name : storm) claims.push_back({{{name, "storm"}}, &of_storm});
  names.Merge(std::move(claims), groups);
  Names shown;
  for (const Candidate& each : groups)
    shown.push_back(each.group.name.ToString() + ":" + each.group.protocol.ToString());
  return shown;
}

TEST(NameRegister, NoTwoGroupsShareAName) {
  NameRegister names;
  const Names expected{"a:classic",          "b:spark",
                       "spark/a:none",       "spark/spark/a:spark",
                       "storm/root/a:storm", "storm/root/b:storm"};
  EXPECT_EQ(Merge(names, {"a:classic", "spark/a:none"}, {"a", "b"}, {"a", "b"}), expected);
}

TEST(NameRegister, NameThatChangesHandsSkipsOneSample) {
  NameRegister names;
  EXPECT_EQ(Merge(names, {}, {"a"}), Names{"a:spark"});
  EXPECT_EQ(Merge(names, {"a:none"}, {"a"}), Names{"spark/a:spark"});
  EXPECT_EQ(Merge(names, {"a:none"}, {"a"}), (Names{"a:none", "spark/a:spark"}));
  EXPECT_EQ(Merge(names, {}, {"a"}), Names{});
  EXPECT_EQ(Merge(names, {}, {"a"}), Names{"a:spark"});
  EXPECT_EQ(Merge(names, {"a:none"}, {}), Names{});
  EXPECT_EQ(Merge(names, {"a:none"}, {}), Names{"a:none"});
}

TEST(NameRegister, NameThatKafkaHasNotConfirmedIsFree) {
  NameRegister names;
  EXPECT_EQ(Merge(names, {"a:", "b:"}, {"a"}), (Names{"a:spark", "b:"}));
}

}  // namespace
}  // namespace lagwatch::outside
