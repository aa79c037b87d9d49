// Turns the client library's results into plain values. Only the kafka layer includes this.
#pragma once

#include <librdkafka/rdkafka.h>

#include <span>

#include "kafka/requests.h"

namespace lagwatch::kafka {

// Each takes an event that carries no error of its own.
Result<DescribeCluster::Answer> ReadCluster(rd_kafka_event_t* event);
Result<DescribeTopics::Answer> ReadTopics(rd_kafka_event_t* event);
Result<DescribeRetention::Answer> ReadRetentions(rd_kafka_event_t* event);
Result<ListOffsets::Answer> ReadOffsets(rd_kafka_event_t* event);
Result<ListGroups::Answer> ReadGroupListing(rd_kafka_event_t* event);
Result<DescribeGroup::Answer> ReadGroupDescription(rd_kafka_event_t* event);
Result<FetchCommits::Answer> ReadCommits(rd_kafka_event_t* event);

TopicSurvey ReadTopicSurvey(const rd_kafka_metadata_t& metadata);
std::vector<SurveyedGroup> ReadGroupSurvey(const rd_kafka_group_list& list);

// The array that an accessor of the shape `T** Get(object, size_t* count)` returns.
template <typename Accessor, typename Object>
auto Items(Accessor accessor, Object* object) {
  std::size_t count = 0;
  auto* items = accessor(object, &count);
  return std::span(items, count);
}

inline std::unexpected<Error> Failure(rd_kafka_resp_err_t code) {
  return std::unexpected(Error(code));
}

}  // namespace lagwatch::kafka
