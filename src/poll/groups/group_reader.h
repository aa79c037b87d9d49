// Asks coordinators for groups' commits and members, in batches. It remembers nothing, and a
// failure is an error in that group's answer. For the cluster's thread.
//
// A coordinator is whoever answers for the group. FindCoordinator is never sent, since it would
// make a new cluster create __consumer_offsets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "poll/groups/group_answers.h"
#include "poll/poll_context.h"

namespace lagwatch::poll {

// Each kind has a request of its own that describes it.
enum class GroupKind : std::uint8_t { kClassic, kConsumer, kStreams, kShare };

// None for a protocol that no broker has told yet.
std::optional<GroupKind> KindOf(std::string_view protocol);
std::string_view ProtocolOf(GroupKind kind);
const kafka::Api& RequestThatDescribes(GroupKind kind);

struct GroupQuery {
  std::string_view id;
  Maybe<BrokerId> coordinator;  // Asked first.
  Maybe<BrokerId> likeliest;    // Asked next, if that one is down or says that the group has moved.
  bool may_search = true;       // Whether all the rest are asked then.
  bool describe = false;
  std::optional<GroupKind> kind;  // As last known. If it is of another now, that is found too.
  const Commits* last_commits = nullptr;
  Maybe<std::int32_t> last_epoch;
  bool goes_last = false;  // The request for its share offsets has held up others.
  std::size_t expected_commits = 0;
  Instant last_answered;  // The oldest go first, so that a slow broker starves none for good.
};

// Where nothing was asked or nothing came, the error is kTimedOut.
struct GroupAnswer {
  kafka::Result<std::shared_ptr<const Commits>> commits = std::unexpected(kafka::Error::kTimedOut);
  Maybe<BrokerId> coordinator;  // Who gave the commits.
  Instant asked;                // And when it was asked for them.
  bool searched = false;
  bool held_up_others = false;  // The coordinator fell silent over its share offsets.

  // The rest is from the same broker. The kind may be known where the description is refused.
  std::optional<GroupKind> kind;
  // kGroupIdNotFound says that there is no such group of any kind.
  kafka::Result<std::unique_ptr<GroupDescription>> description =
      std::unexpected(kafka::Error::kTimedOut);
};

// Has an error about one group counted and logged. One that is too large is logged later, by name.
void NoteGroupError(kafka::Error error, Exchange& exchange);

// One answer for each query. Blocks until `deadline` at most.
std::vector<GroupAnswer> ReadGroups(const PollContext& poll, std::span<const GroupQuery> queries,
                                    Instant deadline);

}  // namespace lagwatch::poll
