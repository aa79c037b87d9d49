#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "model/question.h"
#include "poll/poll_context.h"
#include "poll/topics/topic_reader.h"

namespace lagwatch::poll {

// Finds the first readable record after some commits, with librdkafka consumers ("finders") that it
// opens and replaces as needed. A question that it cannot answer is left unanswered. For the
// cluster's thread.
class NextRecordSearch {
 public:
  // `asked` are of the kind kNextReadable, by topic. Blocks for two seconds at most.
  void Answer(const PollContext& context, const KnownTopics& topics, std::vector<Question*> asked);

  void CloseIfOld(const config::Poll& poll, Instant now);
  void Close() { finder_.reset(); }

 private:
  bool OpenFinder(const PollContext& context);
  // True if all were answered.
  bool Ask(const PollContext& context, std::span<Question* const> questions, Instant deadline);

  std::unique_ptr<kafka::NextRecordFinder> finder_;
  Instant finder_opened_;
  std::size_t finder_answers_ = 0;
};

}  // namespace lagwatch::poll
