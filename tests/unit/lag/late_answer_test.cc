// Look-ups by time that take longer than a poll, as on tiered storage.
#include <gtest/gtest.h>

#include <cmath>

#include "simulation.h"

namespace lagwatch::lag {
namespace {

// A day of records, and a group that is 19 hours behind.
class LateAnswers : public testing::Test, public Simulation {
 protected:
  using Simulation::Run;

  LateAnswers() {
    Pass(24h, write);
    Commit() = Partition().OffsetAged(19h);
  }

  double Truth() { return Partition().Wait(Commit()); }
  [[nodiscard]] bool IsLowerBound() const {
    return !Lag().seconds || std::isinf(*Lag().uncertainty_seconds);
  }

  void ExpectToConverge(const Step& each_second) {
    for (int poll = 0; poll < 100; ++poll) {
      Poll(1, each_second);
      EXPECT_TRUE(IsLowerBound() || *Lag().seconds > Truth() / 1.5) << "poll " << poll;
      EXPECT_LE(Lag().seconds.Or(0), Truth() * 1.5) << "poll " << poll;
    }
    EXPECT_FALSE(IsLowerBound());
    EXPECT_NEAR(*Lag().seconds, Truth(), Truth() / 50);
  }

  const Step write = [this] { Partition().Write(); };
};

TEST_F(LateAnswers, DateAStandingBacklog) {
  polls_late = [] { return 3; };
  ExpectToConverge(write);
}

TEST_F(LateAnswers, DateAMovingBacklog) {
  polls_late = [] { return 3; };
  ExpectToConverge([this] { write(), ++Commit(); });
}

TEST_F(LateAnswers, DateABacklogWhoseTopicWakesUpMeanwhile) {
  Commit() = Partition().end - 10;
  Pass(19h);
  polls_late = [] { return 3; };
  Poll(7);
  ExpectToConverge(write);
}

TEST_F(LateAnswers, DateARewindIntoWhatWasWatched) {
  Run(20h, [this] { write(), Commit() = Partition().end; });
  polls_late = [] { return 3; };
  Commit() = Partition().OffsetAged(19h);
  ExpectToConverge(write);
}

TEST_F(LateAnswers, SurviveAStepOfTheWallClock) {
  polls_late = [] { return 2; };
  int polls = 0;
  edit_sample = [&](Sample& sample) {
    ++polls;
    if (polls % 2 == 0) sample.taken.wall += 5h;
  };
  ExpectToConverge(write);
}

// These take one look-up at a time out of the calculator's hands.
class StaleAnswer : public testing::Test, public Simulation {
 protected:
  StaleAnswer() {
    Pass(24h, [this] { Partition().Write(); });
    Commit() = Partition().OffsetAged(19h);
    polls_late = [] { return 1'000'000; };
  }

  // The look-up that a poll leads to, with its answer.
  Question NextLookUp() {
    Poll();
    Question question = asked.at(asked.size() - 1);
    EXPECT_EQ(question.kind, Question::Kind::kFirstAtTime);
    Partition().Answer(question);
    return question;
  }

  void ExpectTheSearchToEndWell() {
    polls_late = {};
    Poll(3);
    const double truth = Partition().Wait(Commit());
    EXPECT_NEAR(*Lag().seconds, truth, truth / 50);
  }
};

TEST_F(StaleAnswer, ToAnEarlierStepChangesNothing) {
  std::vector<Question> answers;
  for (int step = 0; step < 5; ++step) {
    answers.push_back(NextLookUp());
    for (const Question& answer : answers) calculator.LearnLate(answer);
    calculator.LearnLate(answers.back());
  }
  ExpectTheSearchToEndWell();
}

TEST_F(StaleAnswer, AboutATopicThatIsGoneOrNewIsDropped) {
  const Question old = NextLookUp();
  topics.clear();
  Poll();
  calculator.LearnLate(old);
  Pass(1h, [this] { Partition().Write(30); });
  EXPECT_EQ(NextLookUp().mark.step, old.mark.step);
  calculator.LearnLate(old);
  EXPECT_EQ(NextLookUp().mark.step, old.mark.step);
  ExpectTheSearchToEndWell();
}

TEST_F(StaleAnswer, FromBeforeTheLogWasCutBackIsDropped) {
  const Question old = NextLookUp();
  Partition().Truncate(Partition().end - 5);
  EXPECT_EQ(NextLookUp().mark.step, old.mark.step);
  calculator.LearnLate(old);
  EXPECT_EQ(NextLookUp().mark.step, old.mark.step);
  ExpectTheSearchToEndWell();
}

}  // namespace
}  // namespace lagwatch::lag
