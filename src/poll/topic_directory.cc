#include "poll/topic_directory.h"

#include <algorithm>

#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

using Target = kafka::ListOffsets::Target;

constexpr Right kDescribeTopic{"Describe", "topic", "no lag is reported on this topic"};

const Right& RightToDescribe(std::string_view topic) {
  return topic == kOffsetsTopic ? kReadOffsetsTopic : kDescribeTopic;
}

void AddPartitions(OffsetBatch<PartitionSample*>& batch, TopicSample& topic) {
  for (PartitionId id = 0; PartitionSample& partition : topic.partitions) {
    batch.Add(partition.placement.leader, {.where = {&topic.name, id++}}, &partition);
  }
}

}  // namespace

TopicDirectory::Entry& TopicDirectory::Find(const std::string& name) {
  const auto [entry, added] = topics_.try_emplace(name);
  if (added) entry->second.sample = {.name = name, .described = false};
  return entry->second;
}

bool TopicDirectory::Watched(const Round& round, const Entry& entry) {
  return entry.listed || entry.referenced >= round.Number() - 1;
}

void TopicDirectory::BeginPoll(const Round& round) {
  // It names each group's coordinator, so it is described even when it is not watched.
  if (!round.ListsCluster()) Find(std::string(kOffsetsTopic));
  for (auto& [name, entry] : topics_) {
    entry.listed = entry.listed && round.ListsCluster();
    entry.sample.described = false;
    for (PartitionSample& partition : entry.sample.partitions)
      partition = {.placement = partition.placement};
  }
}

void TopicDirectory::Survey(const Round& round, const std::vector<std::string>& names) {
  if (!round.ListsCluster()) return;
  const config::Scope& scope = round.settings.scope;
  const auto wanted = [&](const std::string& name) {
    return scope.topics.Allows(name) && OwnsTopic(scope, name);
  };
  for (auto& [name, entry] : topics_) entry.listed = false;
  for (const std::string& name : names) {
    const bool listed = wanted(name);
    if (listed || name == kOffsetsTopic) Find(name).listed = listed;
  }
  surveyed_ = round.Number();
  may_have_share_groups_ = std::ranges::contains(names, "__share_group_state") ||
                           !std::ranges::contains(names, kOffsetsTopic);
}

bool TopicDirectory::Reference(const Round& round, const std::string& name) {
  auto known = topics_.find(name);
  if (known == topics_.end() || known->second.referenced != round.Number()) {
    if (name.empty() || !round.settings.scope.topics.Allows(name)) return false;
  }
  Entry& entry = known == topics_.end() ? Find(name) : known->second;
  entry.referenced = round.Number();
  return !entry.missing && entry.starts_asked != round.Number();
}

bool TopicDirectory::Reference(const Round& round, const Commits* commits,
                               const Membership* membership) {
  bool late = false;
  if (commits != nullptr) {
    for (const TopicCommits& topic : *commits) late |= Reference(round, topic.topic);
  }
  if (membership != nullptr) {
    for (const Member& member : membership->members) {
      for (const Assignment& owned : member.assignments) late |= Reference(round, owned.topic);
    }
  }
  return late;
}

void TopicDirectory::Describe(const Round& round, BrokerId informant) {
  std::vector<std::string> names;
  for (const auto& [name, entry] : topics_) {
    if (entry.answered == round.Number()) continue;
    if (entry.missing && round.faults.Resting(RightToDescribe(name), name)) continue;
    names.push_back(name);
  }
  SendForTopics<kafka::DescribeTopics>(
      round.pipeline, round.faults, informant, names,
      [this, &round](auto& topic) { Apply(round, topic.first, topic.second); });
}

void TopicDirectory::Apply(const Round& round, const std::string& name,
                           kafka::Result<kafka::TopicLayout>& layout) {
  Entry& entry = Find(name);
  entry.answered = round.Number();
  if (std::exchange(absent_in_poll_, round.Number()) != round.Number()) absent_brokers_.clear();
  if (!layout) {
    using enum kafka::Error::Kind;
    const kafka::Error& error = layout.error();
    if (!error.Is(kNoSuchTopic)) {
      round.faults.Report(kafka::DescribeTopics::kName, error, RightToDescribe(name), name);
      if (!error.Is(kDenied)) return;
    }
    entry.missing = true;
    entry.sample.partitions.clear();
    return;
  }
  entry.missing = false;
  entry.sample.id = layout->id;
  entry.sample.described = true;
  entry.sample.partitions.resize(layout->partitions.size());
  for (std::size_t i = 0; i < layout->partitions.size(); ++i) {
    entry.sample.partitions[i].placement = layout->partitions[i];
  }
  absent_brokers_.insert_range(layout->absent_brokers);
}

void TopicDirectory::ReadStarts(const Round& round) {
  OffsetBatch<PartitionSample*> batch(round.pipeline, round.faults, Target::kStart,
                                      [](PartitionSample* partition, const auto& found, Instant) {
                                        partition->start = found.offset;
                                      });
  for (auto& [name, entry] : topics_) {
    if (Watched(round, entry) &&
        std::exchange(entry.starts_asked, round.Number()) != round.Number() &&
        entry.sample.described) {
      AddPartitions(batch, entry.sample);
    }
  }
}

void TopicDirectory::ReadEnds(const Round& round) {
  OffsetBatch<PartitionSample*> batch(
      round.pipeline, round.faults, Target::kEnd,
      [asked = SteadyNow()](PartitionSample* partition, const auto& found, Instant answered) {
        partition->end = found.offset;
        partition->asked = asked;
        partition->answered = answered;
      });
  for (auto& [name, entry] : topics_) {
    if (entry.sample.described && Watched(round, entry)) AddPartitions(batch, entry.sample);
  }
}

const TopicSample* TopicDirectory::OffsetsTopic() const {
  const auto entry = topics_.find(kOffsetsTopic);
  return entry == topics_.end() || entry->second.sample.partitions.empty() ? nullptr
                                                                           : &entry->second.sample;
}

PartitionId TopicDirectory::OffsetsPartitions() const {
  const TopicSample* log = OffsetsTopic();
  return log != nullptr ? static_cast<PartitionId>(log->partitions.size())
                        : kDefaultOffsetsPartitions;
}

std::string_view TopicDirectory::CheapestToDescribe() const {
  const TopicSample* smallest = nullptr;
  for (const auto& [name, entry] : topics_) {
    const std::size_t size = entry.sample.partitions.size();
    if (size > 0 && (smallest == nullptr || size < smallest->partitions.size()))
      smallest = &entry.sample;
  }
  return smallest != nullptr ? smallest->name : kOffsetsTopic;
}

std::vector<kafka::TopicPartition> TopicDirectory::AllPartitions(const Round& round) const {
  if (surveyed_ != round.Number() || round.settings.scope.total_shards > 1) return {};
  std::vector<kafka::TopicPartition> partitions;
  for (const auto& [name, entry] : topics_) {
    if (entry.missing || !Watched(round, entry)) continue;
    if (!entry.sample.described) return {};
    for (std::size_t id = 0; id < entry.sample.partitions.size(); ++id) {
      partitions.push_back({&name, static_cast<PartitionId>(id)});
    }
  }
  return partitions;
}

std::vector<TopicSample> TopicDirectory::Conclude(const Round& round) {
  const auto needed = [&](const Entry& entry) {
    return entry.listed || entry.referenced == round.Number();
  };
  std::erase_if(topics_, [&](const auto& topic) {
    const bool lasting =
        topic.first == kOffsetsTopic && !(topic.second.missing && round.ListsCluster());
    return !needed(topic.second) && !lasting;
  });
  std::vector<TopicSample> samples;
  samples.reserve(topics_.size());
  for (auto& [name, entry] : topics_) {
    if (entry.missing || !needed(entry)) continue;
    entry.sample.exported = OwnsTopic(round.settings.scope, name);
    samples.push_back(entry.sample);
  }
  return samples;
}

}  // namespace lagwatch::poll
