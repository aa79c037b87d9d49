#pragma once

#include <memory>
#include <vector>

#include "model/question.h"
#include "poll/next_record_search.h"
#include "poll/poll_context.h"
#include "poll/topics/topic_reader.h"

namespace lagwatch::poll {

// Answers the calculator's questions between polls, on the cluster's thread. A question that it
// cannot answer is left unanswered.
//
// A look-up by time can read from disk or tiered storage, and a broker serves each connection in
// order. So those have connections of their own, which are open only while there are questions, and
// an answer may come many polls later.
class Lookups {
 public:
  // Closes what has not been needed for a while.
  void CloseUnused(const config::Poll& poll, Instant now);
  // For when the login or the cluster has changed.
  void Close();

  // Answers what it can by the context's deadline. It waits for look-ups by time only until
  // `wait_for_times`, and sends none to a broker that has yet to answer earlier ones.
  void Answer(const PollContext& context, const KnownTopics& topics, Questions& questions,
              Instant wait_for_times);

  // Copies of the look-ups by time that have been answered since Answer gave up waiting for them.
  std::vector<Question> TakeLateAnswers() { return std::exchange(late_answers_, {}); }

 private:
  ClusterClient& ClientForTimes(const PollContext& context);
  void AskTimes(const PollContext& context, Questions& questions, Instant deadline);

  std::unique_ptr<ClusterClient> time_client_;
  Instant times_last_asked_;
  std::vector<Question> late_answers_;
  NextRecordSearch next_records_;
};

}  // namespace lagwatch::poll
