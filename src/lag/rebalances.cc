#include "lag/rebalances.h"

#include <algorithm>
#include <cassert>
#include <limits>
#include <utility>

#include "lag/member_changes.h"

namespace lagwatch::lag {

void RebalanceHistory::Update(const GroupSample& group, std::span<const EpochEvent* const> events,
                              RebalanceSource source, Moment now, GroupReport& report) {
  if (group.followed && !followed_ && counts_) {
    // The log is followed from now on. It will not repeat what the polls had counted kSkew samples
    // ago, so its tally starts from there.
    Counts& counts = counts_.Change();
    counts.tallies.log = std::max(counts.tallies.log, counts.earlier[kSkew].polls);
  }
  followed_ = group.followed;
  for (const EpochEvent* event : events) Follow(*event);
  log_.NoteSample(group, now.steady);
  Watch(group, source, now.wall);
  if (counts_) {
    Counts& counts = counts_.Change();
    std::shift_right(counts.earlier.begin(), counts.earlier.end(), 1);
    counts.earlier.front() = counts.tallies;
  }
  TimeRebalancing(group.state, now.steady);

  if (source != RebalanceSource::kNone || has_epoch_ || group.followed) {
    // A series that began above zero would hide its first rise from increase().
    report.rebalances = reported_ ? counts_->total : 0;
    reported_ = true;
  }
  report.member_counters = counts_->members;
  report.recent_rebalances = counts_->recent;
}

void RebalanceHistory::Follow(const EpochEvent& event) {
  Counts& counts = counts_.Change();
  const auto before = log_.Members() ? log_.Members() : settled_;
  counts.tallies.log += log_.Take(event, settled_.get());
  if (counts.tallies.log <= counts.total) return;
  std::optional<Rebalance> details;
  if (event.membership) details = Compare(before ? *before : Membership{}, *event.membership);
  CountUpTo(counts.tallies.log, event.written, std::move(details));
}

void RebalanceHistory::Watch(const GroupSample& group, RebalanceSource source, WallTime now) {
  std::optional<Rebalance> change = CompareMembers(group);
  const std::optional<std::int64_t> seen = polls_.Take(group);
  if (seen && group.epoch) has_epoch_ = true;
  if (!counts_ && seen.value_or(0) == 0) return;

  Counts& counts = counts_.Change();
  if (seen) {
    if (source != RebalanceSource::kNone || has_epoch_) counts.tallies.polls += *seen;
    // The poll has seen the outcome of all that the log had told kSkew samples ago, so its tally
    // cannot be lower than that.
    counts.tallies.polls = std::max(counts.tallies.polls, counts.earlier[kSkew - 1].log);
  }
  if (counts.tallies.polls > counts.total) {
    CountUpTo(counts.tallies.polls, now, std::move(change));
  } else if (change && counts.awaits_details) {
    AddDetails(*std::move(change));
  }
}

// What has changed since the group was last settled, if it is settled now and anything has.
std::optional<Rebalance> RebalanceHistory::CompareMembers(const GroupSample& group) {
  if (!group.membership || group.membership == settled_) return std::nullopt;
  const Membership& membership = *group.membership;
  if (!membership.members.empty()) counts_.Change().members.Change();
  if (membership.state != GroupState::kStable && membership.state != GroupState::kEmpty)
    return std::nullopt;

  const auto before = std::exchange(settled_, group.membership);
  if (!before || SameShares(*before, membership)) return std::nullopt;
  Rebalance change = Compare(*before, membership);
  if (counts_->members) {
    MemberCounters& members = counts_.Change().members.Change();
    members.joined += change.joined_count;
    members.left += change.left_count;
    members.partition_moves += change.partitions_moved;
  }
  return change;
}

void RebalanceHistory::TimeRebalancing(GroupState state, Instant now) {
  if (!counts_ && !AwaitsAssignment(state)) return;
  Counts& counts = counts_.Change();
  if (!AwaitsAssignment(state)) {
    counts.last_seen_rebalancing = std::nullopt;
    if (state != GroupState::kUnknown) counts.rebalancing_for = {};
    return;
  }
  const Duration elapsed = std::max(Duration(0), now - counts.last_seen_rebalancing.Or(now));
  counts.members.Change().rebalancing += elapsed;
  counts.rebalancing_for += elapsed;
  counts.last_seen_rebalancing = now;
}

// Published reports share the list of recent ones, so it is replaced and never changed.
void RebalanceHistory::CountUpTo(std::int64_t tally, WallTime time,
                                 std::optional<Rebalance> details) {
  assert(tally > counts_->total);
  Counts& counts = counts_.Change();
  counts.awaits_details = !details;
  Rebalance rebalance = std::move(details).value_or(Rebalance{});
  rebalance.time = time;
  rebalance.count = static_cast<std::int32_t>(
      std::min<std::int64_t>(tally - counts.total, std::numeric_limits<std::int32_t>::max()));
  counts.total = tally;

  std::vector<Rebalance> recent;
  if (counts.recent)
    recent.assign(counts.recent->begin() + (counts.recent->size() == kRecent ? 1 : 0),
                  counts.recent->end());
  recent.push_back(std::move(rebalance));
  counts.recent = std::make_shared<const std::vector<Rebalance>>(std::move(recent));
}

void RebalanceHistory::AddDetails(Rebalance details) {
  assert(counts_->awaits_details && counts_->recent);
  Counts& counts = counts_.Change();
  counts.awaits_details = false;
  std::vector<Rebalance> recent = *counts.recent;
  details.time = recent.back().time;
  details.count = recent.back().count;
  recent.back() = std::move(details);
  counts.recent = std::make_shared<const std::vector<Rebalance>>(std::move(recent));
}

}  // namespace lagwatch::lag
