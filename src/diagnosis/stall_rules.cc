#include "diagnosis/stall_rules.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <vector>

#include "diagnosis/report_facts.h"
#include "diagnosis/wording.h"
#include "model/report_queries.h"

namespace lagwatch::diagnosis {
namespace {

using Explanation = std::optional<Diagnosis>;
using Stalls = std::vector<const CommitProgress*>;  // Oldest first.

Explanation Missing(const GroupReport& group, WallTime /*now*/) {
  if (group.status != Status::kMissing) return std::nullopt;
  return Diagnosis{.cause = Cause::kNoMembers,
                   .text = "Kafka has no members and no commits for it"};
}

Explanation NoMemberStays(const GroupReport& group, WallTime /*now*/) {
  if (group.life.failed_starts == 0) return std::nullopt;
  return Diagnosis{
      .cause = Cause::kNoMembers,
      .text = absl::StrCat("no member stays: all have left ",
                           CountText(group.life.failed_starts, "time"), " before a first commit")};
}

Diagnosis BehindTransaction(const InternedString& topic, const OpenTransaction& open,
                            WallTime now) {
  std::string whose = "a transaction";
  if (!open.transactional_id.empty()) {
    whose = "a transaction of " + open.transactional_id;
  } else if (open.producer_id) {
    whose = absl::StrCat("a transaction of producer ", *open.producer_id);
  }
  return {.cause = Cause::kOpenTransaction,
          .topic = topic,
          .partition = open.partition,
          .text = absl::StrCat(whose, " has been open at ", PartitionText(topic, open.partition),
                               " offset ", NumberText(std::to_underlying(open.offset)), " since ",
                               TimeText(now - open.age, now), " or earlier")};
}

Explanation Blocked(const GroupReport& group, WallTime now) {
  if (group.status != Status::kBlocked) return std::nullopt;
  const TopicLag* named = nullptr;
  Diagnosis held{.cause = Cause::kOpenTransaction};
  Maybe<float> longest;
  for (const TopicLag& topic : Judged(group)) {
    if (topic.blocker && (named == nullptr || topic.blocker->age > named->blocker->age))
      named = &topic;
    for (const PartitionLag& row : topic.partitions) {
      if (!row.flags.Has(Flag::kOpenTransaction) || row.seconds <= longest) continue;
      longest = row.seconds;
      held.topic = topic.topic;
      held.partition = row.partition;
    }
  }
  if (named != nullptr) return BehindTransaction(named->topic, *named->blocker, now);
  held.text = "it waits behind an open transaction";
  if (held.partition) AddWords(held, " on " + PartitionText(held.topic, *held.partition));
  return held;
}

Explanation NotReady(const GroupReport& group, WallTime /*now*/) {
  if (group.state != GroupState::kNotReady) return std::nullopt;
  return Diagnosis{.cause = Cause::kUnreadPartition,
                   .text = absl::StrCat("it has ", CountText(MemberCount(group).Or(0), "member"),
                                        ", and its coordinator is not ready to give out tasks")};
}

Explanation StuckInRebalance(const GroupReport& group, WallTime /*now*/) {
  if (group.status != Status::kRebalancing) return std::nullopt;
  return Diagnosis{.cause = Cause::kRebalancing, .text = "its rebalance does not end"};
}

Explanation ReplayLoop(const GroupReport& group, WallTime /*now*/) {
  for (const TopicLag& topic : Judged(group)) {
    if (!topic.replaying) continue;
    return Diagnosis{
        .cause = Cause::kReplayLoop,
        .topic = topic.topic,
        .partition = topic.replaying,
        .text = absl::StrCat("its commit on ", PartitionText(topic.topic, *topic.replaying),
                             " keeps going back over the same records")};
  }
  return std::nullopt;
}

std::string SinceText(const CommitProgress& stall, WallTime now) {
  return absl::StrCat(" since ", TimeText(stall.stalled_since, now),
                      stall.or_earlier ? " or earlier" : "");
}

// Empty if they are of several.
InternedString CommonTopic(const Stalls& stalls) {
  const TopicLag* topic = stalls.front()->topic;
  const auto same = [&](const CommitProgress* stall) { return stall->topic == topic; };
  return std::ranges::all_of(stalls, same) ? topic->topic : "";
}

// The stalled partitions of one member, or of those that have none, beside its others.
struct Share {
  Stalls stalls;
  std::int32_t partitions = 0;
  bool moves = false;

  [[nodiscard]] bool IsStuck() const { return !stalls.empty() && !moves; }
};

struct StallFacts {
  const GroupReport* group = nullptr;
  Stalls stalls;
  std::map<Maybe<std::int32_t>, Share> shares;  // By owner.
  bool moves = false;                           // Some commit does.
  WallTime now;

  [[nodiscard]] const Share& ShareOf(const CommitProgress& stall) const {
    return shares.at(stall.row.owner);
  }
};

// Where no member can be told from another, a stall must take in most partitions to be the group's.
bool MostAreStalled(const StallFacts& facts) {
  return facts.shares.size() == 1 && !facts.shares.begin()->first &&
         2 * std::ssize(facts.stalls) > facts.shares.begin()->second.partitions;
}

Explanation NoMembers(const StallFacts& facts) {
  const GroupReport& group = *facts.group;
  if (facts.moves || group.status == Status::kStalled) return std::nullopt;
  if (HasMembers(group.state) || MemberCount(group).Or(0) > 0) return std::nullopt;
  // A group that commits without joining never has members, so only its commits can show that it
  // has stopped.
  const auto unread = [](const CommitProgress* stall) {
    return stall->row.flags.Has(Flag::kUnread);
  };
  if (group.protocol == kNoProtocol &&
      (!MostAreStalled(facts) || std::ranges::all_of(facts.stalls, unread)))
    return std::nullopt;
  return Diagnosis{.cause = Cause::kNoMembers,
                   .text = absl::StrCat("it has no members, and records have waited for a commit",
                                        SinceText(*facts.stalls.front(), facts.now))};
}

Explanation UnreadPartition(const StallFacts& facts) {
  Stalls unread;
  for (const CommitProgress* stall : facts.stalls) {
    const Flags flags = stall->row.flags;
    if (flags.Has(Flag::kUnread) || flags.Has(Flag::kUnowned)) unread.push_back(stall);
  }
  if (unread.empty()) return std::nullopt;
  const CommitProgress& first = *unread.front();
  Diagnosis found{.cause = Cause::kUnreadPartition,
                  .topic = first.topic->topic,
                  .partition = first.row.partition};
  found.text = "nobody reads " + PartitionText(found.topic, *found.partition);
  if (unread.size() > 1)
    AddWords(found, " and ", CountText(std::ssize(unread) - 1, "more partition"));
  AddWords(found, ", where records have waited", SinceText(first, facts.now));
  return found;
}

// The status stays `stopped` while members that may crash again have only just come.
Explanation MembersJustCame(const StallFacts& facts) {
  if (facts.group->status != Status::kStopped || facts.moves) return std::nullopt;
  if (MemberCount(*facts.group).Or(0) == 0) return std::nullopt;
  return Diagnosis{.text = absl::StrCat("its members have only just joined, and records have "
                                        "waited for a commit",
                                        SinceText(*facts.stalls.front(), facts.now))};
}

Explanation JustAdopted(const StallFacts& facts) {
  if (!std::ranges::all_of(facts.stalls, &CommitProgress::adopted)) return std::nullopt;
  return Diagnosis{
      .topic = CommonTopic(facts.stalls),
      .text = absl::StrCat("it has only just taken up ",
                           CountText(std::ssize(facts.stalls), "partition"),
                           " that nobody had read", SinceText(*facts.stalls.front(), facts.now))};
}

Explanation StuckGroup(const StallFacts& facts) {
  if (facts.moves || facts.stalls.size() < 2) return std::nullopt;
  const auto stuck = std::ranges::count_if(facts.shares | std::views::values, &Share::IsStuck);
  if (stuck < 2 && !MostAreStalled(facts)) return std::nullopt;
  return Diagnosis{
      .cause = Cause::kStuckGroup,
      .topic = CommonTopic(facts.stalls),
      .text = absl::StrCat("no member commits; records have waited on ",
                           CountText(std::ssize(facts.stalls), "partition"), ", the first",
                           SinceText(*facts.stalls.front(), facts.now))};
}

Explanation StuckMember(const StallFacts& facts) {
  if (!facts.moves && facts.shares.size() > 1) return std::nullopt;
  const auto is_stuck = [](const Share& share) {
    return share.IsStuck() && share.stalls.size() > 1;
  };
  const auto first = std::ranges::find_if(facts.stalls, [&](const CommitProgress* stall) {
    return stall->row.owner && is_stuck(facts.ShareOf(*stall));
  });
  if (first == facts.stalls.end()) return std::nullopt;

  const Share& share = facts.ShareOf(**first);
  const Member& member = facts.group->membership->members[*(*first)->row.owner];
  Diagnosis found{.cause = Cause::kStuckMember, .topic = CommonTopic(share.stalls)};
  Blame(member, found);
  found.text =
      absl::StrCat(MemberText(member), " has committed on none of its ",
                   CountText(share.partitions, "partition"), SinceText(**first, facts.now));
  const auto others = std::ranges::count_if(facts.shares | std::views::values, is_stuck) - 1;
  if (others > 0) AddWords(found, " (and ", CountText(others, "more member"), ")");
  if (facts.moves) AddWords(found, "; other members go on");
  return found;
}

// The cause is `undetermined` if other partitions could be stuck too, and no commit that moves
// shows that they are not.
Diagnosis StuckPartition(const StallFacts& facts) {
  const CommitProgress& first = *facts.stalls.front();
  const Share& share = facts.ShareOf(first);
  const bool alone =
      share.moves || (share.partitions == 1 && (facts.moves || facts.shares.size() == 1));
  Diagnosis found{.cause = alone ? Cause::kStuckPartition : Cause::kUndetermined,
                  .topic = first.topic->topic,
                  .partition = first.row.partition};
  const Maybe<Offset> offset = first.row.committed;
  found.text = "stuck at " + PartitionText(found.topic, *found.partition);
  // A share group's start offset may be that of a batch which is complete.
  if (facts.group->protocol != kShareProtocol) {
    AddWords(found, offset ? " offset " + NumberText(std::to_underlying(*offset))
                           : " before its first commit");
  }
  AddWords(found, SinceText(first, facts.now));
  if (facts.stalls.size() > 1) {
    AddWords(found, " (and ", CountText(std::ssize(facts.stalls) - 1, "more partition"), ")");
  }
  if (!alone) AddWords(found, "; the other partitions have not shown whether they are stuck too");
  return found;
}

}  // namespace

std::optional<Diagnosis> ExplainFromReport(const GroupReport& group, WallTime now) {
  for (const auto rule :
       {Missing, NoMemberStays, Blocked, NotReady, StuckInRebalance, ReplayLoop}) {
    if (Explanation found = rule(group, now)) return found;
  }
  return std::nullopt;
}

std::optional<Diagnosis> ExplainStall(const GroupReport& group,
                                      std::span<const CommitProgress> partitions, WallTime now) {
  StallFacts facts{.group = &group, .now = now};
  for (const CommitProgress& progress : partitions) {
    Share& share = facts.shares[progress.row.owner];
    ++share.partitions;
    share.moves |= progress.state == CommitProgress::State::kMoving;
    facts.moves |= share.moves;
    if (progress.state != CommitProgress::State::kStalled) continue;
    share.stalls.push_back(&progress);
    facts.stalls.push_back(&progress);
  }
  if (facts.stalls.empty()) return std::nullopt;
  std::ranges::stable_sort(facts.stalls, {}, &CommitProgress::stalled_since);

  for (const auto rule :
       {NoMembers, UnreadPartition, MembersJustCame, JustAdopted, StuckGroup, StuckMember}) {
    if (Explanation found = rule(facts)) return found;
  }
  return StuckPartition(facts);
}

}  // namespace lagwatch::diagnosis
