#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>

#include "kafka/peeker.h"
#include "model/question.h"
#include "poll/faults.h"
#include "poll/pipeline.h"
#include "poll/retire.h"
#include "poll/session.h"

namespace lagwatch::poll {

// Answers the calculator's questions between polls. A broker serves each connection in order and a
// look-up by time can read from disk or tiered storage, so these have connections of their own,
// which are open only while there are questions.
class Prober {
 public:
  Prober(Faults& faults, Retirement& retirement) : faults_(faults), retirement_(retirement) {}

  void BeginPoll();
  void Close();

  // Answers what it can by `deadline`.
  void Answer(const Session& session, const config::Poll& poll, Questions& questions,
              Instant deadline);

 private:
  void LearnLeaders(const Questions& questions, BrokerId informant, Instant deadline);
  void AskOffsets(Questions& questions, Question::Kind kind, kafka::ListOffsets::Target target);
  void AskRetentions(Questions& questions, BrokerId informant);
  void Peek(const Session& session, const config::Poll& poll, Questions& questions,
            Instant deadline);

  Faults& faults_;
  Retirement& retirement_;
  std::unique_ptr<Pipeline> pipeline_;
  std::unique_ptr<kafka::Peeker> peeker_;
  std::set<std::string> described_;  // In this poll.
  std::int64_t last_asked_ = 0;
  std::int64_t peeker_opened_ = 0;
};

}  // namespace lagwatch::poll
