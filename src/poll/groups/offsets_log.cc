#include "poll/groups/offsets_log.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "log/log.h"
#include "model/outside.h"
#include "model/sorted.h"
#include "model/text.h"
#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

constexpr std::string_view kFetch = "Fetch";

// How late a record may be seen.
Duration Delay(const config::Poll& poll) {
  return std::clamp(poll.interval / 10, Duration(20), Duration(500));
}

// Long enough for the follower to give up on a silent leader and find the next.
Duration LongestTrail(const config::Poll& poll) {
  return 3 * std::max(poll.interval, poll.timeout);
}

void Observe(KnownGroup& group, LogObservation observation) {
  group.coverage = Next(group.coverage, observation);
}

void Observe(KnownGroups& groups, const std::string& name, LogObservation observation) {
  if (const auto group = groups.find(name); group != groups.end())
    Observe(group->second, observation);
}

}  // namespace

void OffsetsLog::Follow(const PollContext& poll, TopicReader& topics,
                        const KnownTopics& known_topics, KnownGroups& known_groups,
                        GroupPoll::Result& groups) {
  const bool wanted = poll.settings.rebalance_mode != config::RebalanceMode::kPoll;
  const auto& topic = known_topics.offsets_topic;
  // A new cluster at the old address has a new log, whose offsets have nothing to do with the old.
  if (!wanted || !topic || topic->id != topic_id_) Stop(known_groups);
  if (!wanted || !topic || poll.Now() < rest_until_) return;
  topic_id_ = topic->id;

  std::vector<bool> was_covered;
  was_covered.reserve(groups.entries.size());
  for (const auto& entry : groups.entries) was_covered.push_back(IsCovered(entry->second.coverage));

  ChoosePartitions(poll, known_topics, known_groups);
  const auto ends =
      topics.ReadOffsetsTopicEnds(std::views::keys(partitions_) | std::ranges::to<std::vector>());
  TakeNews(poll, known_groups);
  if (CheckPace(poll, known_groups)) {
    for (const auto& entry : groups.entries) Observe(entry->second, LogObservation::kReadToEnd);
  }
  TakeEnds(poll, ends, known_groups);
  for (const auto& [entry, since] : groups.changes) {
    KnownGroup& group = entry->second;
    // An earlier change may have been written before the follower's start.
    if (FollowedSince(group).value_or(Instant::max()) <= since &&
        ends.contains(group.log_partition))
      Observe(group, LogObservation::kGroupChanged);
  }
  MarkFollowed(was_covered, groups);
}

void OffsetsLog::ChoosePartitions(const PollContext& poll, const KnownTopics& topics,
                                  const KnownGroups& groups) {
  const config::Scope& scope = poll.settings.scope;
  if (poll.ListsCluster() && !scope.groups.include) {
    // Any partition may get a new group, whose first rebalances count too.
    for (PartitionId id = 0; id < topics.OffsetsPartitions(); ++id) {
      if (OwnsOffsetsPartition(scope, id)) partitions_.try_emplace(id);
    }
  } else {
    for (const auto& [name, group] : groups) partitions_.try_emplace(group.log_partition);
  }
}

void OffsetsLog::TakeNews(const PollContext& poll, KnownGroups& groups) {
  if (!follower_) return;
  kafka::LogFollower::News news = follower_->Take();
  for (const auto& [id, position] : news.positions) partitions_[id].position = position;
  for (const std::string& id : news.groups)
    Observe(groups, ValidText(id), LogObservation::kRecordRead);
  for (EpochEvent& event : news.events) {
    Observe(groups, event.group, LogObservation::kGenerationRead);
    events_.push_back(std::move(event));
  }
  for (const std::string& id : news.undecodable)
    Observe(groups, ValidText(id), LogObservation::kGenerationUndecodable);
  if (!news.failure) return;

  poll.errors.Report(kFetch, *news.failure);
  if (IsDenied(*news.failure)) {
    poll.errors.ReportDenied(kReadOffsetsTopic, std::string(kOffsetsTopic));
    rest_until_ = poll.Now() + RetryBackoff(poll.settings.poll);
  }
  Stop(groups);
}

// True if all that the log held at the last poll has been read. A follower that trails for long is
// stopped, so that the polls count in its place.
bool OffsetsLog::CheckPace(const PollContext& poll, KnownGroups& groups) {
  const Instant now = poll.Now();
  Instant behind_since = Instant::max();
  for (auto& [id, partition] : partitions_) {
    if (partition.position >= partition.last_end) {
      partition.behind_since.reset();
    } else {
      partition.behind_since = partition.behind_since.value_or(now);
      behind_since = std::min(behind_since, *partition.behind_since);
    }
  }
  if (behind_since == Instant::max()) return follower_ != nullptr;
  if (now - behind_since < LongestTrail(poll.settings.poll)) return false;

  poll.errors.Count(kFetch, Name(kafka::Error::kTimedOut));
  log::Warn("cannot keep up with __consumer_offsets, so polls count the rebalances for a while",
            {{"cluster", poll.errors.Cluster()}});
  rest_until_ = now + RetryBackoff(poll.settings.poll);
  Stop(groups);
  return false;
}

// Starts the partitions whose end is known for the first time.
void OffsetsLog::TakeEnds(const PollContext& poll, const kafka::LogPositions& ends,
                          KnownGroups& groups) {
  using enum Partition::State;
  bool cut_back = false;
  for (auto& [id, partition] : partitions_) {
    const auto end = ends.find(id);
    const Maybe<Offset> new_end = end != ends.end() ? Maybe(end->second) : std::nullopt;
    cut_back = cut_back || (new_end && new_end < partition.last_end);
    partition.last_end = new_end;
  }
  if (partitions_.empty()) return;
  if (cut_back || ((!follower_ || reconnect_) && !Open(poll))) {
    Stop(groups);
    return;
  }

  kafka::LogPositions started;
  for (auto& [id, partition] : partitions_) {
    if (partition.state != kWanted) {
      partition.state = kFollowed;
    } else if (partition.last_end) {
      partition.state = kStarted;
      partition.start = *partition.last_end;
      partition.started = poll.Now();
      started[id] = partition.start;
      follower_->Start(id, partition.start);
    }
  }
  // Wait for the follower here, so that even the first report names the true source of rebalances.
  if (!started.empty() && announced_ == RebalanceSource::kNone) {
    follower_->Await(started, std::min(poll.deadline, poll.Now() + poll.settings.poll.timeout));
    TakeNews(poll, groups);
  }
}

bool OffsetsLog::Open(const PollContext& poll) {
  const ClusterSession& session = poll.session;
  auto follower = session.login->FollowLog(session.ServersForReaders(), session.TimeoutForReaders(),
                                           Delay(poll.settings.poll));
  if (!follower) {
    log::Warn("cannot follow __consumer_offsets",
              {{"cluster", poll.errors.Cluster()}, {"cause", follower.error()}});
    return false;
  }
  follower_ = std::move(*follower);
  reconnect_ = false;
  for (const auto& [id, partition] : partitions_) {
    if (partition.state != Partition::State::kWanted)
      follower_->Start(id, partition.position.Or(partition.start));
  }
  return true;
}

void OffsetsLog::Stop(KnownGroups& groups) {
  partitions_.clear();
  if (!follower_) return;
  follower_.reset();
  for (auto& [name, group] : groups) Observe(group, LogObservation::kFollowingStopped);
}

// None unless the group's partition was started before this poll.
std::optional<Instant> OffsetsLog::FollowedSince(const KnownGroup& group) const {
  const auto partition = partitions_.find(group.log_partition);
  if (partition == partitions_.end() || partition->second.state != Partition::State::kFollowed)
    return std::nullopt;
  return partition->second.started;
}

// A group that the log has only just been found to cover is left to the polls once more, since they
// may have counted what its records tell.
void OffsetsLog::MarkFollowed(const std::vector<bool>& was_covered, GroupPoll::Result& groups) {
  std::set<std::string_view> uncovered;
  covers_all_groups_ = true;
  for (std::size_t i = 0; i < groups.entries.size(); ++i) {
    const auto& [name, known] = *groups.entries[i];
    const bool covered = was_covered[i] && IsCovered(known.coverage);
    groups.candidates[i].group.followed = covered && FollowedSince(known);
    if (covered) continue;
    uncovered.insert(name);
    if (known.protocol != kNoProtocol) covers_all_groups_ = false;
  }
  std::erase_if(events_, [&](const EpochEvent& event) { return uncovered.contains(event.group); });
}

void OffsetsLog::Conclude(const PollContext& poll, Sample& sample) {
  const auto sampled = [&](const EpochEvent& event) {
    const GroupSample* group = FindSorted(sample.groups, event.group, &GroupSample::name);
    return group != nullptr && !IsOutsideKafka(group->protocol);
  };
  for (EpochEvent& event : unclaimed_events_) {
    if (sampled(event)) sample.epoch_events.push_back(std::move(event));
  }
  unclaimed_events_ = std::vector<EpochEvent>();
  for (EpochEvent& event : events_) {
    std::vector<EpochEvent>& destination = sampled(event) ? sample.epoch_events : unclaimed_events_;
    destination.push_back(std::move(event));
  }
  events_ = std::vector<EpochEvent>();

  const bool reading = std::ranges::any_of(
      partitions_, [](const auto& entry) { return static_cast<bool>(entry.second.position); });
  const config::RebalanceMode mode = poll.settings.rebalance_mode;
  const auto fallback =
      mode == config::RebalanceMode::kLog ? RebalanceSource::kNone : RebalanceSource::kPoll;
  sample.rebalance_source = reading && covers_all_groups_ ? RebalanceSource::kLog : fallback;
  if (!sample.answered || announced_ == sample.rebalance_source) return;

  announced_ = sample.rebalance_source;
  // A listing leaves out a topic that may not be described, so no refusal would name the right.
  std::string hint;
  if (!reading && mode != config::RebalanceMode::kPoll)
    hint = "exact counts for classic groups need Read on __consumer_offsets";
  if (reading && !covers_all_groups_)
    hint = "__consumer_offsets lacks the records of some groups, or they cannot be decoded";
  log::Info("counting rebalances", {{"cluster", poll.errors.Cluster()},
                                    {"source", std::string(Name(announced_))},
                                    {"hint", hint}});
}

}  // namespace lagwatch::poll
