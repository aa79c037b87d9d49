// From a streams group's tasks and topology to the partitions that its members own. Any thread may
// call it.
#pragma once

#include <cstddef>

#include "kafka/protocol/streams_groups.h"
#include "model/group.h"

namespace lagwatch::poll {

// Each task is spelled out for every topic of its subtopology, so a short answer can become a large
// value. The bytes are taken from `room`; the error is kAnswerTooLarge if that runs out.
//
// A subtopology has as many tasks as its largest topic has partitions, so the result can name
// partitions that a smaller one lacks. `missing_topics` of a group that is not ready has all the
// topics that it needs. The caller knows which exist, and removes the rest.
kafka::Result<Membership> ToMembership(const kafka::StreamsGroupDescribe::Response::Group& group,
                                       GroupState state, std::size_t& room);

}  // namespace lagwatch::poll
