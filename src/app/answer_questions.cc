#include "app/answer_questions.h"

#include <algorithm>

namespace lagwatch::app {

void AnswerQuestions(lag::Calculator& calculator, poll::Poller& poller,
                     const config::Cluster& settings, Instant deadline,
                     const std::function<bool(std::size_t probes)>& carry_on) {
  while (SteadyNow() < deadline) {
    LearnLateAnswers(calculator, poller);
    Questions questions = calculator.Ask();
    if (questions.empty()) return;
    poller.Answer(settings, questions, deadline);
    calculator.Learn(questions);
    if (!carry_on(std::ranges::count(questions.partitions, Question::Kind::kFirstAtTime,
                                     &Question::kind)))
      return;
  }
}

void LearnLateAnswers(lag::Calculator& calculator, poll::Poller& poller) {
  for (const Question& question : poller.TakeLateAnswers()) calculator.LearnLate(question);
}

}  // namespace lagwatch::app
