// From what brokers say of groups to the model's values. Any answer is safe: it gives the broker's
// error, or values that are sorted, free of repeats and valid text. Any thread may call these.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kafka/protocol/groups.h"
#include "kafka/protocol/share_groups.h"
#include "kafka/protocol/streams_groups.h"
#include "model/group.h"

namespace lagwatch::poll {

struct GroupDescription {
  InternedString protocol;
  Membership membership;
  Maybe<std::int32_t> epoch;  // A classic group has none.
  bool assignment_undecodable = false;
};

GroupState ToGroupState(std::string_view state);
// From a listing's `type`, which old brokers leave empty, and its protocol type.
std::string ToProtocol(std::string_view type, std::string_view protocol_type);

kafka::Result<Commits> ToCommits(const kafka::OffsetFetch::Response::Group& group);
// A partition that the broker cannot tell about keeps its start offset from `earlier`, which may be
// null, and has no lag.
kafka::Result<Commits> ToCommits(const kafka::DescribeShareGroupOffsets::Response::Group& group,
                                 const Commits* earlier);

// The error is kGroupIdNotFound if there is no such group of the kind that the request describes.
kafka::Result<GroupDescription> ToDescription(kafka::DescribeGroups::Response::Group& group);
kafka::Result<GroupDescription> ToDescription(kafka::ConsumerGroupDescribe::Response::Group& group);
kafka::Result<GroupDescription> ToDescription(kafka::ShareGroupDescribe::Response::Group& group);
// `room` is as for ToMembership.
kafka::Result<GroupDescription> ToDescription(kafka::StreamsGroupDescribe::Response::Group& group,
                                              std::size_t& room);

}  // namespace lagwatch::poll
