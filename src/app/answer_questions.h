// Carries the calculator's questions to the poller, and the answers back. For the thread that uses
// the two.
#pragma once

#include <cstddef>
#include <functional>

#include "config/settings.h"
#include "lag/calculator.h"
#include "poll/poller.h"

namespace lagwatch::app {

// Has `poller` answer the questions that the last sample left `calculator` with. Answers can lead
// to new questions, so it goes on in rounds until there are none, `deadline` has come, or
// `carry_on` returns false. `carry_on` is called after each round, with the number of look-ups by
// time in it.
void AnswerQuestions(lag::Calculator& calculator, poll::Poller& poller,
                     const config::Cluster& settings, Instant deadline,
                     const std::function<bool(std::size_t probes)>& carry_on);

// Hands `calculator` the answers to look-ups by time that came after their round had ended.
void LearnLateAnswers(lag::Calculator& calculator, poll::Poller& poller);

}  // namespace lagwatch::app
