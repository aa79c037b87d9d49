// ListOffsets, for any number of partitions on any number of leaders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "poll/client/cluster_client.h"

namespace lagwatch::poll {

struct OffsetQuery {
  std::string_view topic;
  PartitionId partition = 0;
  Maybe<BrokerId> leader;  // Without one, nobody is asked.
  std::int64_t timestamp = kafka::ListOffsets::kLatest;
};

struct FoundOffset {
  Maybe<Offset> offset;  // Unknown if no record is that new.
  std::optional<WallTime> timestamp;
  Instant asked;
  Instant answered;
};

struct OffsetBatching {
  std::size_t partitions_per_request = 10'000;
  // Which of a leader's requests is sent first, modulo their number. If it changes from poll to
  // poll, every partition is read in some poll, even on a broker that is too slow for them all.
  std::size_t rotation = 0;
  bool read_committed = false;
};

// Gets the index of a query, and its answer. It is not called for a query that fails or gets no
// answer.
using OffsetHandler = std::function<void(std::size_t query, const FoundOffset&)>;

// Only queues the requests: call ClusterClient::Await next. `queries` are in order of topic and
// partition, without repeats, and the names in them must live as long as `found` may be called.
void SendOffsetQueries(ClusterClient& client, std::span<const OffsetQuery> queries,
                       const OffsetBatching& batching, const OffsetHandler& found);

}  // namespace lagwatch::poll
