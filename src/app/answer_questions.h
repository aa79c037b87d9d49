#pragma once

#include <cstddef>
#include <functional>

#include "config/settings.h"
#include "lag/calculator.h"
#include "poll/poller.h"

namespace lagwatch::app {

// Has `poller` answer the questions that the last sample left `calculator` with, round by round,
// until there are none, `deadline` has come, or `carry_on` says no. That is told how many
// timestamps the round looked up.
void AnswerQuestions(lag::Calculator& calculator, poll::Poller& poller,
                     const config::Cluster& settings, Instant deadline,
                     const std::function<bool(std::size_t probes)>& carry_on);

// Hands `calculator` the look-ups by time that were too slow for their round.
void LearnLateAnswers(lag::Calculator& calculator, poll::Poller& poller);

}  // namespace lagwatch::app
