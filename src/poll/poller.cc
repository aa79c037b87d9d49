#include "poll/poller.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "log/log.h"
#include "poll/groups/expected.h"
#include "poll/groups/group_poll.h"
#include "poll/groups/limits.h"
#include "poll/shard.h"

namespace lagwatch::poll {

Poller::Poller(kafka::Environment& environment, std::string cluster, ErrorCounter count_error)
    : environment_(environment),
      errors_(cluster, count_error),
      outside_({std::move(cluster), std::move(count_error)}) {}

Sample Poller::Take(const config::Cluster& settings) {
  const Instant began = loop_.Now();
  errors_.BeginPoll(began, settings.poll);
  if (sessions_.Refresh(settings)) {
    log_.Reconnect();
    lookups_.Close();
  }
  lookups_.CloseUnused(settings.poll, began);

  Sample sample{.exports_brokers = settings.scope.shard == 0};
  if (const auto poll = Context(settings, began + LongestPoll(settings.poll))) Read(*poll, sample);
  sample.throttled = errors_.TakeThrottled();
  sample.taken = environment_.Now();
  sample.duration = sample.taken.steady - began;
  return sample;
}

void Poller::Read(const PollContext& poll, Sample& sample) {
  const std::uint64_t answers_before = poll.Client().Answers();
  const bool was_told_to_wait = std::ranges::any_of(
      poll.Client().Links(), [&](const auto& link) { return link.second.IsThrottled(poll.Now()); });
  TopicLayouts layouts = RefreshCluster(poll);
  TopicReader topics(poll, topics_, brokers_.MetadataBroker(), std::move(layouts));
  Discovery discovery = poll.ListsCluster() ? ListedGroups(poll) : NamedGroups(poll.settings.scope);
  listings_complete_ = discovery.listed_all.size() == poll.Client().Links().size();

  // Starts, then commits, then ends. In any other order a busy partition would show records as lost
  // that were read, or a commit past the end.
  topics.ReadKnownStarts();
  ReadOutside(poll, topics);
  GroupPoll::Result groups = GroupPoll(poll, groups_, topics_, std::move(discovery)).Read(topics);
  topics.ReadEnds();
  log_.Follow(poll, topics, topics_, groups_.Groups(), groups);

  sample.answered = poll.Client().Answers() > answers_before || was_told_to_wait;
  sample.topics = topics.Conclude();
  sample.brokers = brokers_.Conclude(poll, topics_.AbsentBrokers());
  for (const std::string& name : groups.absent) {
    if (outside_.Has(name)) continue;
    log::Warn("a group named by --group has no members and no commits",
              {{"cluster", errors_.Cluster()}, {"group", name}});
  }
  outside_.Conclude(poll.settings.scope.topics, sample.topics, groups.candidates);
  sample.dropped_groups = groups.dropped;
  const Instant next_try = poll.Now() + RetryBackoff(poll.settings.poll);
  for (const std::string& name :
       KeepWithinLimits(poll.settings, std::move(groups.candidates), sample))
    groups_.LeaveOut(name, next_try);
  NoteAbsentGroups(poll, std::move(groups.absent), sample);
  log_.Conclude(poll, sample);
  ReportReach(poll, sample.answered);
}

// `named` are those of --group that Kafka lacks.
void Poller::NoteAbsentGroups(const PollContext& poll, std::vector<std::string> named,
                              Sample& sample) {
  const bool sees_all =
      sample.answered && sample.dropped_groups == 0 &&
      (listings_complete_ || !poll.ListsCluster()) &&
      std::ranges::none_of(outside_.Failures(), &outside::SourceFailure::may_hide_groups);
  // While some groups may be hidden, no new absence is claimed, and no old one is taken back.
  if (sees_all) {
    absent_groups_ = poll.ListsCluster() ? UnmetExpectations(poll.settings, sample.groups,
                                                             topics_.OffsetsPartitions())
                                         : std::move(named);
    std::ranges::sort(absent_groups_);
  }
  std::erase_if(absent_groups_, [&](const std::string& name) {
    return std::ranges::binary_search(sample.groups, name, {}, &GroupSample::name);
  });
  sample.absent_groups = absent_groups_;
}

// Learns the brokers, and returns what one of them says of the topics.
TopicLayouts Poller::RefreshCluster(const PollContext& poll) {
  std::vector<std::string> names;
  if (!poll.ListsCluster()) names = topics_.Names(poll);
  auto metadata = brokers_.Refresh(poll, poll.ListsCluster() ? std::nullopt : TopicChoice(names));
  if (!metadata) return {};

  const std::string& id = metadata->cluster_id;
  if (!id.empty() && !cluster_id_.empty() && id != cluster_id_) {
    // Connections that are still open may lead to the old one.
    log::Info("another cluster answers at the same address", {{"cluster", errors_.Cluster()}});
    for (auto& [broker, link] : poll.Client().Links()) link.Disconnect();
    poll.session.share_coordinators.SetBrokers({});
    lookups_.Close();
    groups_ = {};
    log_ = {};
  }
  if (!id.empty()) cluster_id_ = id;
  return std::move(metadata->topics);
}

void Poller::ReadOutside(const PollContext& poll, TopicReader& topics) {
  // A read can outlive the settings.
  const auto wants = [scope = std::make_shared<const config::Scope>(poll.settings.scope),
                      log_partitions = topics_.OffsetsPartitions()](const std::string& group) {
    return WatchesGroup(*scope, group, log_partitions);
  };
  outside_.Read(poll.settings.outside, {wants, poll.settings.poll.timeout},
                [&](const TopicNames& names) { return !topics.AddGroupsTopics(names).empty(); });
}

void Poller::ReportReach(const PollContext& poll, bool answered) {
  const log::Field cluster{"cluster", errors_.Cluster()};
  const log::Field servers{"servers", kafka::JoinAddresses(poll.session.credentials.Servers())};
  if (!answered) {
    log::Error("the cluster does not answer",
               {cluster, servers, {"cause", brokers_.CauseOfOutage(poll)}});
  } else if (!answered_) {
    log::Info("the cluster answers", {cluster, servers});
  }
  answered_ = answered;
}

void Poller::Answer(const config::Cluster& settings, Questions& questions, Instant deadline) {
  const Instant wait_for_times =
      waits_for_slow_answers_ ? deadline : loop_.Now() + settings.poll.timeout;
  if (const auto context = Context(settings, deadline))
    lookups_.Answer(*context, topics_, questions, wait_for_times);
}

void Poller::WaitForSlowAnswers() {
  waits_for_slow_answers_ = true;
  outside_.WaitForSlowSources();
}

std::optional<PollContext> Poller::Context(const config::Cluster& settings, Instant deadline) {
  ClusterSession* session = sessions_.Current();
  if (session == nullptr) return std::nullopt;
  return PollContext{settings, loop_, *session, errors_, deadline};
}

}  // namespace lagwatch::poll
