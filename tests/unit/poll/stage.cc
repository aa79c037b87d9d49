#include "stage.h"

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "model/text.h"
#include "poll/shard.h"

namespace lagwatch::poll::simulation {
namespace {

template <typename T>
const T* Named(const std::vector<T>& items, const std::string& name) {
  const auto item = std::ranges::lower_bound(items, name, {}, &T::name);
  return item != items.end() && item->name == name ? &*item : nullptr;
}

template <typename T>
bool IsInOrder(const std::vector<T>& items) {
  return std::ranges::adjacent_find(items, std::greater_equal(), &T::name) == items.end();
}

// A cluster of its own name, since the log folds lines that repeat.
std::string NewName() {
  static int stages = 0;
  return absl::StrCat("stage-", ++stages);
}

}  // namespace

Stage::Stage(int brokers)
    : cluster(brokers),
      settings{.name = NewName(), .connection = {.servers = {"b1:1", "b2:1"}}},
      poller_(network, settings.name, [this](const std::string& request, const std::string& error) {
        ++errors[request + " " + error];
      }) {}

const Sample& Stage::Poll() {
  poller_.Idle(next_poll_, [] { return false; });
  before_ = TakeSnapshot();
  const Duration paused_before = network.paused;
  const Sample earlier = std::exchange(sample, poller_.Take(settings));

  EXPECT_LE(sample.duration, LongestPoll(settings.poll) + (network.paused - paused_before));
  EXPECT_TRUE(IsInOrder(sample.topics) && IsInOrder(sample.groups));
  if (audited) {
    AuditTopics(earlier);
    AuditGroups(earlier);
  }
  for (const Question& late : poller_.TakeLateAnswers()) calculator_.LearnLate(late);
  report = calculator_.Fold(sample, settings);

  const Duration interval = settings.poll.interval;
  next_poll_ += interval * (1 + ((cluster.now - next_poll_) / interval));
  AnswerQuestions();
  return sample;
}

const Sample& Stage::Poll(int times) {
  for (; times > 0; --times) Poll();
  return sample;
}

void Stage::AnswerQuestions() {
  const Instant deadline = next_poll_ - (settings.poll.interval / 20);
  while (cluster.now < deadline) {
    Questions questions = calculator_.Ask();
    if (questions.empty()) return;
    poller_.Answer(settings, questions, deadline);
    calculator_.Learn(questions);
  }
}

Stage::Snapshot Stage::TakeSnapshot() const {
  Snapshot snapshot{.time = cluster.now};
  if (!audited) return snapshot;
  for (const auto& [name, topic] : cluster.topics) snapshot.topics[name] = topic.id;
  for (const auto& [id, group] : cluster.groups)
    snapshot.groups[ValidText(id)] = {group.life, group.generation};
  return snapshot;
}

const GroupSample* Stage::Sampled(const std::string& group) const {
  return Named(sample.groups, group);
}

const GroupReport* Stage::Reported(const std::string& group) const {
  return Named(report.groups, group);
}

const TopicSample* Stage::SampledTopic(const std::string& name) const {
  return Named(sample.topics, name);
}

// Null if it was created or deleted while the poll went on.
const SimulatedTopic* Stage::TopicThroughout(const std::string& name) const {
  const auto topic = cluster.topics.find(name);
  const auto earlier = before_.topics.find(name);
  const bool same = topic != cluster.topics.end() && earlier != before_.topics.end() &&
                    earlier->second == topic->second.id;
  return same ? &topic->second : nullptr;
}

bool Stage::IsWatched(const std::string& id, const SimulatedGroup& group) const {
  const bool log_hidden = cluster.log_state == SimulatedCluster::Log::kHidden;
  const auto partitions = static_cast<PartitionId>(log_hidden ? 50 : cluster.log.size());
  return WatchesGroup(settings.scope, ValidText(id), partitions) && !group.denied;
}

void Stage::AuditTopics(const Sample& earlier) const {
  for (const TopicSample& sampled : sample.topics) {
    const SimulatedTopic* topic = TopicThroughout(sampled.name);
    if (topic == nullptr) continue;
    for (const PartitionSample& partition : sampled.partitions) {
      const bool start_is_true =
          !partition.start || (partition.start >= topic->Start(before_.time) &&
                               partition.start <= topic->Start(cluster.now));
      ASSERT_TRUE(start_is_true) << sampled.name;
      const bool end_is_true = !partition.end || (partition.asked >= before_.time &&
                                                  partition.end >= topic->End(partition.asked) &&
                                                  partition.end <= topic->End(partition.answered));
      ASSERT_TRUE(end_is_true) << sampled.name;
    }
  }
  if (!settings.scope.group_names.empty()) return;
  for (const TopicSample& topic : earlier.topics) {
    if (topic.exported && TopicThroughout(topic.name) != nullptr) {
      EXPECT_TRUE(SampledTopic(topic.name)) << topic.name << " has vanished";
    }
  }
}

void Stage::AuditGroups(const Sample& earlier) {
  for (const auto& [id, group] : cluster.groups) {
    const std::string name = ValidText(id);
    const auto at_start = before_.groups.find(name);
    if (at_start == before_.groups.end() || at_start->second.first != group.life) continue;
    SCOPED_TRACE(name);
    const GroupSample* sampled = Sampled(name);
    if (sampled == nullptr) {
      EXPECT_FALSE(Named(earlier.groups, name) && IsWatched(id, group)) << "it has vanished";
      continue;
    }
    if (sampled->commits) AuditCommits(*sampled, group);
    if (sampled->membership) AuditMembers(*sampled, group);
  }
}

void Stage::AuditCommits(const GroupSample& sampled, const SimulatedGroup& group) {
  EXPECT_GE(sampled.commits_read, before_.time);
  if (group.state_unreadable) return;
  // Of a group that it has never read, the poller cannot know that its coordinator is new.
  const LogPartition& home = cluster.log.at(cluster.PartitionOf(sampled.name.ToString()));
  const Instant first_read = first_read_.try_emplace(group.life, cluster.now).first->second;
  const bool may_be_behind = first_read >= home.moved && sampled.commits_read < home.caught_up + 5s;
  for (const std::string& name : group.topics) {
    const SimulatedTopic* topic = TopicThroughout(name);
    if (topic == nullptr) continue;
    const auto read = std::ranges::find(*sampled.commits, name, &TopicCommits::topic);
    ASSERT_NE(read, sampled.commits->end()) << "no commits on " << name;
    const TopicSample* log = SampledTopic(name);
    if (!settings.scope.topics.Allows(name)) continue;
    ASSERT_TRUE(log) << name << " is read, and not sampled";
    if (group.fixed_commit || may_be_behind) continue;
    for (const auto& [id, offset, share_lag] : read->commits) {
      ASSERT_TRUE(offset >= topic->Committed(sampled.commits_read) &&
                  offset <= topic->Committed(cluster.now))
          << "the commit on " << name << " was not true when it was read";
      if (std::cmp_greater_equal(id, log->partitions.size())) continue;
      const PartitionSample& partition = log->partitions[id];
      ASSERT_TRUE(partition.start <= offset && offset <= partition.end.Or(offset))
          << "the commit is outside of " << name;
    }
  }
}

void Stage::AuditMembers(const GroupSample& sampled, const SimulatedGroup& group) const {
  const std::int32_t oldest = before_.groups.at(sampled.name.ToString()).second;
  if (group.kind != Kind::kClassic && group.kind != Kind::kCommitsOnly) {
    EXPECT_TRUE(sampled.epoch >= oldest && sampled.epoch <= group.generation);
  }
  if (oldest == group.generation && !group.broken_assignment && !group.not_ready) {
    EXPECT_TRUE(*sampled.membership == cluster.MembersOf(group));
  }
}

std::string Stage::Gaps() const {
  if (!sample.answered) return "no answer";
  for (const Broker& broker : sample.brokers) {
    if (broker.up == false) return "broker " + IdText(broker.id) + " is down";
  }
  for (const TopicSample& topic : sample.topics) {
    if (topic.name != kOffsetsTopic && !cluster.topics.contains(topic.name))
      return topic.name + " is gone";
    const auto is_read = [](const auto& partition) { return partition.start && partition.end; };
    if (!topic.described || !std::ranges::all_of(topic.partitions, is_read))
      return topic.name + " is not read";
  }
  std::size_t watched = 0;
  for (const auto& [id, group] : cluster.groups) {
    if (!IsWatched(id, group)) continue;
    ++watched;
    const GroupSample* sampled = Sampled(ValidText(id));
    if (sampled == nullptr || !sampled->commits) return ValidText(id) + " has no commits";
    if (!sampled->membership) return id + " has no members";
  }
  return sample.groups.size() == watched ? "" : "a group is gone";
}

}  // namespace lagwatch::poll::simulation
