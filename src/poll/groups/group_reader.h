// Asks coordinators for groups' commits and members, in batches. It remembers nothing.
//
// A coordinator is whoever answers for the group. FindCoordinator is never sent, since it would
// make a new cluster create __consumer_offsets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "poll/groups/group_answers.h"
#include "poll/poll_context.h"

namespace lagwatch::poll {

// The request that is likeliest to describe a group. If it finds none, the other is tried.
enum class DescribeWith : std::uint8_t { kNothing, kDescribeGroups, kConsumerGroupDescribe };

struct GroupQuery {
  std::string_view id;
  Maybe<BrokerId> coordinator;  // Asked first.
  Maybe<BrokerId> likeliest;    // Asked next, if that one is down or says that the group has moved.
  bool may_search = true;       // Whether all the rest are asked then.
  DescribeWith describe = DescribeWith::kNothing;
  std::size_t expected_commits = 0;
  Instant last_answered;  // The oldest go first, so that a slow broker starves none for good.
};

// Where nothing was asked or nothing came, the error is kTimedOut.
struct GroupAnswer {
  kafka::Result<std::shared_ptr<const Commits>> commits = std::unexpected(kafka::Error::kTimedOut);
  Maybe<BrokerId> coordinator;  // Who gave the commits.
  Instant asked;                // And when it was asked for them.
  bool searched = false;

  // From the same broker. kGroupIdNotFound says that it is neither a classic nor a consumer group.
  kafka::Result<std::unique_ptr<GroupDescription>> description =
      std::unexpected(kafka::Error::kTimedOut);
};

// One answer for each query. Blocks until `deadline` at most.
std::vector<GroupAnswer> ReadGroups(const PollContext& poll, std::span<const GroupQuery> queries,
                                    Instant deadline);

}  // namespace lagwatch::poll
