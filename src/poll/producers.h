// Finds the producers behind open transactions.
#pragma once

#include <span>

#include "model/question.h"
#include "poll/poll_context.h"

namespace lagwatch::poll {

// Answers questions of the kind kProducer, as far as the brokers and the rights allow. They must be
// in order of topic and partition. Blocks the cluster's thread until the context's deadline at
// most.
void FindProducers(const PollContext& context, std::span<Question* const> questions);

}  // namespace lagwatch::poll
