#include "lag/rebalances.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "lag/member_changes.h"

namespace lagwatch::lag {

void RebalanceHistory::Update(const GroupSample& group, std::span<const EpochEvent* const> events,
                              RebalanceSource source, Moment now, GroupReport& report) {
  // From here on the log tells of nothing that the polls had counted that long ago.
  if (group.followed && !followed_) tallies_.log = std::max(tallies_.log, earlier_[kSkew].polls);
  followed_ = group.followed;
  for (const EpochEvent* event : events) Follow(*event);
  log_.NoteSample(group, now.steady);
  Watch(group, source, now.wall);
  std::shift_right(earlier_.begin(), earlier_.end(), 1);
  earlier_.front() = tallies_;
  TimeRebalancing(group.state, now.steady);

  if (source != RebalanceSource::kNone || has_epoch_ || group.followed) {
    // A series that began above zero would hide its first rise from increase().
    report.rebalances = reported_ ? count_ : 0;
    reported_ = true;
  }
  report.member_counters = members_;
  report.recent_rebalances = recent_;
}

void RebalanceHistory::Follow(const EpochEvent& event) {
  const auto before = log_.Members() ? log_.Members() : settled_;
  tallies_.log += log_.Take(event, settled_.get());
  if (tallies_.log <= count_) return;
  std::optional<Rebalance> details;
  if (event.membership) details = Compare(before ? *before : Membership{}, *event.membership);
  CountUpTo(tallies_.log, event.written, std::move(details));
}

void RebalanceHistory::Watch(const GroupSample& group, RebalanceSource source, WallTime now) {
  std::optional<Rebalance> change = CompareMembers(group);
  if (const auto seen = polls_.Take(group)) {
    if (group.epoch) has_epoch_ = true;
    if (source != RebalanceSource::kNone || has_epoch_) tallies_.polls += *seen;
    // This look came after all that the log had told that long ago.
    tallies_.polls = std::max(tallies_.polls, earlier_[kSkew - 1].log);
  }
  if (tallies_.polls > count_) {
    CountUpTo(tallies_.polls, now, std::move(change));
  } else if (change && awaits_details_) {
    AddDetails(*std::move(change));
  }
}

// What has changed since the group was last settled, if it is settled now and anything has.
std::optional<Rebalance> RebalanceHistory::CompareMembers(const GroupSample& group) {
  if (!group.membership || group.membership == settled_) return std::nullopt;
  const Membership& membership = *group.membership;
  if (!members_ && !membership.members.empty()) members_.emplace();
  if (membership.state != GroupState::kStable && membership.state != GroupState::kEmpty)
    return std::nullopt;

  const auto before = std::exchange(settled_, group.membership);
  if (!before || SameShares(*before, membership)) return std::nullopt;
  Rebalance change = Compare(*before, membership);
  if (members_) {
    members_->joined += change.joined_count;
    members_->left += change.left_count;
    members_->partition_moves += change.partitions_moved;
  }
  return change;
}

void RebalanceHistory::TimeRebalancing(GroupState state, Instant now) {
  if (!AwaitsAssignment(state)) {
    last_seen_rebalancing_.reset();
    if (state != GroupState::kUnknown) rebalancing_for_ = {};
    return;
  }
  if (!members_) members_.emplace();
  const Duration elapsed = std::max(Duration(0), now - last_seen_rebalancing_.value_or(now));
  members_->rebalancing += elapsed;
  rebalancing_for_ += elapsed;
  last_seen_rebalancing_ = now;
}

// Published reports share the list of recent ones, so it is replaced and never changed.
void RebalanceHistory::CountUpTo(std::int64_t tally, WallTime time,
                                 std::optional<Rebalance> details) {
  awaits_details_ = !details;
  Rebalance rebalance = std::move(details).value_or(Rebalance{});
  rebalance.time = time;
  rebalance.count = static_cast<std::int32_t>(
      std::min<std::int64_t>(tally - count_, std::numeric_limits<std::int32_t>::max()));
  count_ = tally;

  std::vector<Rebalance> recent;
  if (recent_)
    recent.assign(recent_->begin() + (recent_->size() == kRecent ? 1 : 0), recent_->end());
  recent.push_back(std::move(rebalance));
  recent_ = std::make_shared<const std::vector<Rebalance>>(std::move(recent));
}

void RebalanceHistory::AddDetails(Rebalance details) {
  awaits_details_ = false;
  std::vector<Rebalance> recent = *recent_;
  details.time = recent.back().time;
  details.count = recent.back().count;
  recent.back() = std::move(details);
  recent_ = std::make_shared<const std::vector<Rebalance>>(std::move(recent));
}

}  // namespace lagwatch::lag
