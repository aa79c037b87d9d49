#include "poll/group_directory.h"

#include <algorithm>

#include "log/log.h"
#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

using Family = KnownGroup::Family;

constexpr std::int64_t kPollsUnlistedWithoutProof = 3;

bool HasMembers(GroupState state) {
  return state == GroupState::kStable || state == GroupState::kRebalancing;
}

bool HasMembers(const GroupSample& group) {
  return group.membership ? !group.membership->members.empty() : HasMembers(group.state);
}

// Neither the listing nor the description tells a streams group from a share group. A share group
// never commits, and the offsets log may have settled it; failing both, this is the likelier one.
std::string ProtocolOf(KnownGroup& group, const TopicDirectory& topics) {
  if (group.family != Family::kOpaque) return group.protocol;
  if (group.commits && !group.commits->empty()) group.protocol = kStreamsProtocol;
  if (group.protocol == kStreamsProtocol || group.protocol == kShareProtocol) return group.protocol;
  return std::string(topics.MayHaveShareGroups() ? kShareProtocol : kStreamsProtocol);
}

}  // namespace

KnownGroup* GroupDirectory::Admit(const Round& round, const std::string& name, bool has_members) {
  auto place = groups_.lower_bound(name);
  if (place != groups_.end() && place->first == name) return &place->second;
  const config::Scope& scope = round.settings.scope;
  if (!WatchesGroup(scope, name, log_partitions_)) return nullptr;
  if (groups_.size() >= scope.max_groups && !has_members) {
    ++dropped_;
    return nullptr;
  }
  const KnownGroup group{.log_partition = OffsetsPartitionOf(name, log_partitions_),
                         .discovered = round.Number()};
  return &groups_.emplace_hint(place, name, group)->second;
}

void GroupDirectory::Update(const Round& round, const TopicDirectory& topics,
                            GroupListings listings) {
  const config::Scope& scope = round.settings.scope;
  const PartitionId log_partitions = topics.OffsetsPartitions();
  if (scope_ != scope || log_partitions_ != log_partitions) {
    scope_ = scope;
    log_partitions_ = log_partitions;
    std::erase_if(groups_, [&](const auto& group) {
      return !WatchesGroup(scope, group.first, log_partitions);
    });
    for (auto& [name, group] : groups_) {
      group.log_partition = OffsetsPartitionOf(name, log_partitions);
      group.commits_cover = std::nullopt;
    }
  }
  dropped_ = 0;
  for (auto& [name, group] : groups_) group.fingerprint.reset();

  for (const std::string& name : scope.group_names) Admit(round, name, true);
  for (const auto& [broker, listed] : listings.by_broker) {
    for (const kafka::GroupListing& listing : listed) {
      KnownGroup* group = Admit(round, listing.name, HasMembers(listing.state));
      if (group == nullptr) continue;
      group->family = Family::kConsumers;
      group->protocol = listing.protocol;
      group->coordinator = broker;
      group->listed = round.Number();
      group->listed_state = listing.state;
    }
  }
  if (listings.survey) TakeSurvey(round, listings);
  EnforceGroupCap(round);
}

void GroupDirectory::TakeSurvey(const Round& round, GroupListings& listings) {
  surveyed_ = round.Number();
  survey_is_proof_ = listings.survey_is_fresh && listings.survey->complete;
  std::set<std::string_view> dropped_consumers;
  if (dropped_ > 0) {
    for (const auto& [broker, listed] : listings.by_broker) {
      for (const auto& listing : listed) dropped_consumers.insert(listing.name);
    }
  }
  for (kafka::SurveyedGroup& surveyed : listings.survey->groups) {
    const auto known = groups_.find(surveyed.name);
    if (known != groups_.end() && known->second.listed == round.Number()) {
      if (!surveyed.classic || !listings.survey_is_fresh) continue;
      known->second.fingerprint = surveyed.fingerprint;
      known->second.surveyed_members = surveyed.member_count;
      if (known->second.listed_state == GroupState::kUnknown)
        known->second.listed_state = surveyed.state;
      continue;
    }
    // A consumer group that ListGroups did not name has just come or gone; the next poll will tell.
    const bool outdated = !listings.survey_is_fresh && known != groups_.end() &&
                          known->second.family == Family::kConsumers;
    if ((surveyed.classic && !surveyed.foreign_membership) || outdated ||
        dropped_consumers.contains(surveyed.name))
      continue;
    KnownGroup* group = Admit(round, surveyed.name, HasMembers(surveyed.state));
    if (group == nullptr) continue;
    group->coordinator = surveyed.coordinator;
    group->listed = round.Number();
    group->listed_state = surveyed.state;
    if (surveyed.foreign_membership) {
      group->family = Family::kForeign;
      group->protocol = std::move(surveyed.foreign_protocol);
      group->membership = std::move(surveyed.foreign_membership);
      group->membership_read = round.Number();
    } else if (group->family != Family::kOpaque) {
      group->family = Family::kUnsure;
    }
  }
}

void GroupDirectory::EnforceGroupCap(const Round& round) {
  const std::size_t cap = round.settings.scope.max_groups;
  for (const bool with_members : {false, true}) {
    for (auto group = groups_.end(); groups_.size() > cap && group != groups_.begin();) {
      if (HasMembers((--group)->second.listed_state) != with_members) continue;
      group = groups_.erase(group);
      ++dropped_;
    }
  }
}

bool GroupDirectory::Gone(const Round& round, const KnownGroup& group) const {
  const std::int64_t now = round.Number();
  if (group.listed == now) return false;
  if (group.denied) return round.ListsCluster();
  // Only the group's coordinator answers OffsetFetch, so this is its word.
  if (group.commits_read != now || !group.commits->empty()) return false;
  if (!round.ListsCluster()) return group.found_absent == now;
  // Where proof cannot be had, as while a broker is down, a few polls without a sign of life do.
  const bool long_unlisted = now - group.listed > kPollsUnlistedWithoutProof;
  if (group.family == Family::kConsumers) {
    return group.found_absent == now || (group.membership_read != now && long_unlisted);
  }
  return surveyed_ == now && (survey_is_proof_ || long_unlisted);
}

std::vector<Candidate> GroupDirectory::Conclude(const Round& round, const TopicDirectory& topics,
                                                const OutsideGroups& outside) {
  const std::int64_t now = round.Number();
  std::erase_if(groups_, [&](const auto& group) {
    if (!Gone(round, group.second)) return false;
    if (!round.ListsCluster() && !outside.Has(group.first)) {
      log::Warn("a group named by --group has no members and no commits",
                {{"cluster", round.faults.Cluster()}, {"group", group.first}});
    }
    return true;
  });

  std::vector<Candidate> candidates;
  candidates.reserve(groups_.size());
  for (auto& [name, group] : groups_) {
    std::string protocol = ProtocolOf(group, topics);
    // Until it is seen twice, such a group may be a consumer group that was deleted in mid-survey.
    const bool doubtful =
        protocol.empty() || (group.discovered == now && group.family == Family::kOpaque &&
                             (!group.commits || group.commits->empty()));
    if (round.ListsCluster() && (group.denied || doubtful)) continue;
    GroupSample out{.name = name, .protocol = std::move(protocol)};
    if (group.commits_read == now) out.commits = group.commits;
    out.commits_read = SteadyNow();
    if (group.membership_read == now) out.membership = group.membership;
    if (group.listed == now) out.state = group.listed_state;
    if (out.membership) out.state = out.membership->state;
    const bool preferred = HasMembers(out);
    candidates.push_back({std::move(out), group.commits.get(), preferred});
  }
  return candidates;
}

}  // namespace lagwatch::poll
