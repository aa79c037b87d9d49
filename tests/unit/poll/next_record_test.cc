// Large rounds of questions about the next readable record, which are split among finders.
#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "poll/poller.h"
#include "stage.h"

namespace lagwatch::poll::simulation {
namespace {

class NextRecords : public testing::Test {
 protected:
  // Asks about one partition of each topic, and counts the answers.
  std::ptrdiff_t AskAboutTopics(int count, int partitions) {
    Questions questions;
    for (int index = 0; index < count; ++index) {
      const std::string topic = absl::StrCat("topic-", 100 + index);
      stage.cluster.CreateTopic(topic, partitions);
      questions.partitions.push_back({.kind = Question::Kind::kNextReadable, .topic = topic});
    }
    Poller poller(stage.network, "finders", [](const std::string&, const std::string&) {});
    poller.Take(stage.settings);
    poller.Answer(stage.settings, questions, stage.cluster.now + 5s);
    return std::ranges::count_if(questions.partitions, &Question::answered);
  }

  Stage stage;
};

TEST_F(NextRecords, SmallTopicsShareOneFinder) {
  EXPECT_EQ(AskAboutTopics(40, 3), 40);
  EXPECT_EQ(stage.cluster.finders_opened, 1);
}

TEST_F(NextRecords, LargeTopicsGetAFewFindersInTurn) {
  EXPECT_EQ(AskAboutTopics(41, 100), 41);
  EXPECT_EQ(stage.cluster.finders_opened, 4);
}

TEST_F(NextRecords, TopicThatCannotBeFetchedStarvesNoOther) {
  stage.cluster.unfetchable_topic = "topic-100";
  EXPECT_EQ(AskAboutTopics(40, 100), 39);
}

TEST_F(NextRecords, SlowLoginIsNotBegunAgain) {
  stage.cluster.finder_login = 1500ms;
  EXPECT_EQ(AskAboutTopics(40, 100), 40);
  EXPECT_EQ(stage.cluster.finders_opened, 1);
}

}  // namespace
}  // namespace lagwatch::poll::simulation
