#pragma once

#include "kafka/protocol/groups.h"
#include "kafka/protocol/handshake.h"
#include "kafka/protocol/topics.h"

namespace lagwatch::kafka {

// Calls `visit` with an empty request of each kind. test_codec.py fails if one is missing.
void ForEachRequest(auto visit) {
  visit(ApiVersions{});
  visit(SaslHandshake{});
  visit(SaslAuthenticate{});
  visit(Metadata{});
  visit(ListGroups{});
  visit(DescribeGroups{});
  visit(ConsumerGroupDescribe{});
  visit(OffsetFetch{});
  visit(ListOffsets{});
  visit(DescribeConfigs{});
  visit(DescribeLogDirs{});
}

}  // namespace lagwatch::kafka
