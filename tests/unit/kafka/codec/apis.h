#pragma once

#include "kafka/protocol/groups.h"
#include "kafka/protocol/handshake.h"
#include "kafka/protocol/share_groups.h"
#include "kafka/protocol/streams_groups.h"
#include "kafka/protocol/topics.h"
#include "kafka/protocol/transactions.h"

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
  visit(ShareGroupDescribe{});
  visit(DescribeShareGroupOffsets{});
  visit(StreamsGroupDescribe{});
  visit(DescribeProducers{});
  visit(ListTransactions{});
}

}  // namespace lagwatch::kafka
