// From what brokers say of groups to the model's values. Any answer is safe, and gives values that
// are sorted, free of repeats and valid text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kafka/protocol/groups.h"
#include "model/group.h"

namespace lagwatch::poll {

struct GroupDescription {
  std::string protocol;
  Membership membership;
  Maybe<std::int32_t> epoch;  // Of a consumer-protocol group.
  bool assignment_undecodable = false;
};

GroupState ToGroupState(std::string_view state);
// From a listing's `type`, which old brokers leave empty, and its protocol type.
std::string ToProtocol(std::string_view type, std::string_view protocol_type);

kafka::Result<Commits> ToCommits(const kafka::OffsetFetch::Response::Group& group);

// The error is kGroupIdNotFound if there is no such group of the kind that the request describes.
kafka::Result<GroupDescription> ToDescription(kafka::DescribeGroups::Response::Group& group);
kafka::Result<GroupDescription> ToDescription(kafka::ConsumerGroupDescribe::Response::Group& group);

}  // namespace lagwatch::poll
