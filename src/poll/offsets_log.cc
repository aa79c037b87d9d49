#include "poll/offsets_log.h"

#include <algorithm>

#include "log/log.h"
#include "model/outside.h"
#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

using Target = kafka::ListOffsets::Target;

// With fewer groups, asking about each costs less than proving that it has not changed.
constexpr std::size_t kGroupsWorthSkipping = 100;
// Changes of rights and truncated logs leave no record, so every group is asked now and then.
constexpr std::int64_t kMostPollsSkipped = 60;
constexpr std::int64_t kMostPollsBehind = 30;
constexpr std::int64_t kMostPollsUnserved = 5;

Duration Delay(const config::Poll& poll) {
  return std::clamp(poll.interval / 10, Duration(20), Duration(500));
}

Duration CatchUpTime(const config::Poll& poll) {
  return std::min(poll.timeout, 2 * Delay(poll) + Duration(100));
}

void NoteProtocol(KnownGroup& group, const EpochEvent& event) {
  if (!event.epoch || group.family == KnownGroup::Family::kConsumers) return;
  if (event.kind == EpochEvent::Kind::kStreams) group.protocol = kStreamsProtocol;
  if (event.kind == EpochEvent::Kind::kShare) group.protocol = kShareProtocol;
}

}  // namespace

void OffsetsLog::Read(const Round& round, const TopicSample& topic, Target target,
                      Maybe<Offset> Partition::* field) {
  OffsetBatch<Partition*> batch(round.pipeline, round.faults, target,
                                [field](Partition* partition, const auto& found, Instant) {
                                  partition->*field = found.offset;
                                });
  for (auto& [id, partition] : partitions_) {
    if (std::cmp_less(id, topic.partitions.size())) {
      batch.Add(topic.partitions[id].placement.leader, {.where = {&topic.name, id}}, &partition);
    }
  }
}

void OffsetsLog::ReadBounds(const Round& round, const TopicDirectory& topics,
                            const KnownGroups& groups) {
  for (auto& [id, partition] : partitions_) {
    partition.end_before_commits = std::nullopt;
    partition.last_polls_stable = std::exchange(partition.stable, std::nullopt);
  }
  const TopicSample* topic = topics.OffsetsTopic();
  // A new cluster at the old address has a new log, whose offsets have nothing to do with the old.
  if (topic != nullptr && std::exchange(topic_id_, topic->id) != topic->id) Stop();
  if (!follower_ || topic == nullptr || !topic->described) return;
  const auto has_moved = [topic](const auto& entry) {
    const KnownGroup& group = entry.second;
    return group.commits_from &&
           group.commits_from != topic->partitions[group.log_partition].placement.leader;
  };
  if (groups.size() < kGroupsWorthSkipping && std::ranges::none_of(groups, has_moved)) return;
  Read(round, *topic, Target::kEnd, &Partition::end_before_commits);
  Read(round, *topic, Target::kStable, &Partition::stable);
}

void OffsetsLog::CatchUp(const Round& round, KnownGroups& groups) {
  const auto cut_back = [](const auto& entry) {
    return entry.second.end_before_commits && entry.second.end_before_commits < entry.second.end;
  };
  if (std::ranges::any_of(partitions_, cut_back)) Stop();
  // No record was noted for a group before it was known, so any of them may have been its own.
  for (auto& [name, group] : groups) {
    const auto log = partitions_.find(group.log_partition);
    if (group.discovered == round.Number() && log != partitions_.end() && log->second.position) {
      group.last_record = *log->second.position + -1;
    }
  }
  TakeNews(round, groups);
  const auto quiet = std::ranges::count_if(groups, [](const auto& group) {
    return group.second.last_record < group.second.commits_cover;
  });
  if (!follower_ || std::cmp_less(quiet, kGroupsWorthSkipping / 2)) return;
  kafka::LogPositions ends;
  for (const auto& [id, partition] : partitions_) {
    if (partition.position && partition.end_before_commits)
      ends[id] = *partition.end_before_commits;
  }
  follower_->Await(ends, SteadyNow() + CatchUpTime(round.settings.poll));
  TakeNews(round, groups);
}

bool OffsetsLog::ProvesUnchanged(const Round& round, const KnownGroup& group) const {
  const auto found = partitions_.find(group.log_partition);
  if (found == partitions_.end()) return false;
  const Partition& log = found->second;
  return log.end_before_commits && log.position >= log.end_before_commits && log.start &&
         group.commits_cover >= log.start && group.last_record < group.commits_cover &&
         group.commits_read == round.Number() - 1 &&
         (round.Number() + group.log_partition) % kMostPollsSkipped != 0;
}

bool OffsetsLog::Follows(const KnownGroup& group) const {
  return follower_ && partitions_.contains(group.log_partition);
}

bool OffsetsLog::EndIsKnown(const KnownGroup& group) const {
  return Follows(group) && partitions_.at(group.log_partition).end_before_commits;
}

// A transaction's commits take effect at its marker, which the follower never sees, so only the
// stable offset will do. The last poll's is used because a coordinator applies a record shortly
// after the log shows it.
Maybe<Offset> OffsetsLog::Settled(const KnownGroup& group) const {
  const auto found = partitions_.find(group.log_partition);
  return found == partitions_.end() ? std::nullopt : found->second.last_polls_stable;
}

void OffsetsLog::ReadEnds(const Round& round, const TopicDirectory& topics,
                          const KnownGroups& groups) {
  if (round.settings.rebalance_mode == config::RebalanceMode::kPoll) return Stop();
  const TopicSample* topic = topics.OffsetsTopic();
  if (topic == nullptr) return Stop();
  if (!topic->described || round.Number() < rest_until_) return;
  const config::Scope& scope = round.settings.scope;
  if (round.ListsCluster() && !scope.groups.include) {
    // Any partition may get a new group, whose first rebalances count too.
    for (PartitionId id = 0; std::cmp_less(id, topic->partitions.size()); ++id) {
      if (OwnsOffsetsPartition(scope, id)) partitions_.try_emplace(id);
    }
  } else {
    for (const auto& [name, group] : groups) partitions_.try_emplace(group.log_partition);
  }
  for (auto& [id, partition] : partitions_) {
    partition.polls_behind =
        partition.start && partition.position < partition.end ? partition.polls_behind + 1 : 0;
    partition.end = std::nullopt;
  }
  Read(round, *topic, Target::kEnd, &Partition::end);
}

bool OffsetsLog::Open(const Round& round, const kafka::Credentials& credentials) {
  const config::Poll& poll = round.settings.poll;
  auto follower = kafka::LogFollower::Open(round.faults.Cluster(), credentials,
                                           RequestTimeout(poll), Delay(poll));
  if (!follower) {
    log::Warn("cannot follow __consumer_offsets",
              {{"cluster", round.faults.Cluster()}, {"cause", follower.error()}});
    return false;
  }
  retirement_.Retire(std::exchange(follower_, std::move(*follower)));
  for (const auto& [id, partition] : partitions_) {
    if (partition.start) follower_->Start(id, partition.position.Or(*partition.start));
  }
  return true;
}

void OffsetsLog::Follow(const Round& round, const kafka::Credentials& credentials,
                        KnownGroups& groups) {
  TakeNews(round, groups);
  if (std::ranges::any_of(partitions_, [](const auto& entry) {
        return entry.second.polls_behind >
               (entry.second.position ? kMostPollsBehind : kMostPollsUnserved);
      })) {
    round.faults.Report("Fetch", kafka::Error::TimedOut(), kOffsetsTopic);
    rest_until_ = round.Number() + kRestPolls;
    Stop();
  }
  if (partitions_.empty()) return;
  if ((!follower_ || reconnect_) && !Open(round, credentials)) return;
  reconnect_ = false;

  kafka::LogPositions started;
  for (auto& [id, partition] : partitions_) {
    if (partition.start || !partition.end) continue;
    partition.start = partition.end;
    partition.started_in_poll = round.Number();
    follower_->Start(id, started[id] = *partition.end);
  }
  for (auto& [name, group] : groups) {
    if (started.contains(group.log_partition))
      group.last_record = group.commits_cover = std::nullopt;
  }
  // So that the very first page already names the true source.
  if (!started.empty() && announced_ == RebalanceSource::kNone) {
    follower_->Await(started, SteadyNow() + round.settings.poll.timeout);
    TakeNews(round, groups);
  }
}

void OffsetsLog::TakeNews(const Round& round, KnownGroups& groups) {
  if (!follower_) return;
  auto news = follower_->Take();
  for (const auto& [id, position] : news.positions) {
    partitions_[id].position = position;
  }
  for (const auto& [name, offset] : news.last_records) {
    if (const auto group = groups.find(name); group != groups.end())
      group->second.last_record = offset;
  }
  for (EpochEvent& event : news.events) {
    if (const auto group = groups.find(event.group); group != groups.end())
      NoteProtocol(group->second, event);
    events_.push_back(std::move(event));
  }
  if (!news.failure) return;
  round.faults.Report("Fetch", *news.failure, kReadOffsetsTopic, std::string(kOffsetsTopic));
  if (news.failure->Is(kafka::Error::Kind::kDenied)) rest_until_ = round.Number() + kRestPolls;
  Stop();
}

void OffsetsLog::Stop() {
  retirement_.Retire(std::move(follower_));
  partitions_.clear();
}

void OffsetsLog::Conclude(const Round& round, const KnownGroups& groups, Sample& sample) {
  const auto sampled = [&](const EpochEvent& event) {
    const auto group = std::ranges::lower_bound(sample.groups, event.group, {}, &GroupSample::name);
    return group != sample.groups.end() && group->name == event.group &&
           !IsOutsideKafka(group->protocol);
  };
  for (EpochEvent& event : std::exchange(unclaimed_events_, {})) {
    if (sampled(event)) sample.epoch_events.push_back(std::move(event));
  }
  for (EpochEvent& event : std::exchange(events_, {})) {
    (sampled(event) ? sample.epoch_events : unclaimed_events_).push_back(std::move(event));
  }

  const bool reading = std::ranges::any_of(
      partitions_, [](const auto& entry) { return bool(entry.second.position); });
  if (follower_) {
    // The sample's groups in Kafka are some of these, in the same order.
    auto known = groups.begin();
    for (GroupSample& group : sample.groups) {
      if (IsOutsideKafka(group.protocol)) continue;
      while (known->first != group.name) ++known;
      const auto log = partitions_.find(known->second.log_partition);
      group.followed = log != partitions_.end() && log->second.start &&
                       log->second.started_in_poll < round.Number();
    }
  }

  const bool log_only = round.settings.rebalance_mode == config::RebalanceMode::kLog;
  const auto fallback = log_only ? RebalanceSource::kNone : RebalanceSource::kPoll;
  sample.rebalance_source = reading ? RebalanceSource::kLog : fallback;
  if (sample.answered &&
      std::exchange(announced_, sample.rebalance_source) != sample.rebalance_source) {
    // A listing leaves out a topic that may not be described, so no refusal would name the right.
    const bool wanted = !reading && round.settings.rebalance_mode != config::RebalanceMode::kPoll;
    log::Info("counting rebalances",
              {{"cluster", round.faults.Cluster()},
               {"source", std::string(Name(announced_))},
               {"hint", wanted ? "exact counts need Read on __consumer_offsets" : ""}});
  }
}

}  // namespace lagwatch::poll
