#include "poll/topics/topic_reader.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "poll/shard.h"
#include "poll/topics/offset_queries.h"

namespace lagwatch::poll {
namespace {

using kafka::Error;
using kafka::ListOffsets;

constexpr Right kDescribeTopic{"Describe", "topic", "no lag is reported on this topic"};
// Kafka allows 249 characters. A longer name can come from an assignment, which any client may
// write.
constexpr std::size_t kLongestTopicName = 1024;

const Right& RightToDescribe(std::string_view topic) {
  return topic == kOffsetsTopic ? kReadOffsetsTopic : kDescribeTopic;
}

bool MayAskAbout(const PollContext& poll, const std::string& topic) {
  return !topic.empty() && topic.size() <= kLongestTopicName &&
         !poll.errors.RecentlyDenied(RightToDescribe(topic), topic);
}

TopicSample ToSample(const std::string& name, const TopicLayout& layout, bool described) {
  TopicSample sample{.name = name, .id = layout.id, .described = described};
  sample.partitions.reserve(layout.partitions.size());
  for (const Placement& placement : layout.partitions) sample.partitions.push_back({placement});
  return sample;
}

}  // namespace

std::vector<std::string> KnownTopics::Names(const PollContext& poll) const {
  std::vector<std::string> names;
  for (const auto& [name, layout] : watched) {
    if (name != kOffsetsTopic) names.push_back(name);
  }
  // A listing would show it if it could be seen.
  if (offsets_topic || !poll.ListsCluster()) names.emplace_back(kOffsetsTopic);
  std::erase_if(names, [&](const std::string& name) { return !MayAskAbout(poll, name); });
  return names;
}

PartitionId KnownTopics::OffsetsPartitions() const {
  return offsets_topic ? static_cast<PartitionId>(offsets_topic->partitions.size())
                       : kDefaultOffsetsPartitions;
}

Maybe<BrokerId> KnownTopics::OffsetsLeader(PartitionId partition) const {
  return offsets_topic ? offsets_topic->partitions.at(partition).leader : std::nullopt;
}

std::set<BrokerId> KnownTopics::AbsentBrokers() const {
  std::set<BrokerId> absent;
  for (const auto& [name, layout] : watched) absent.insert_range(layout.absent_brokers);
  if (offsets_topic) absent.insert_range(offsets_topic->absent_brokers);
  return absent;
}

TopicReader::TopicReader(const PollContext& poll, KnownTopics& known,
                         Maybe<BrokerId> metadata_broker, TopicLayouts layouts)
    : poll_(poll), known_(known), metadata_broker_(metadata_broker) {
  ++known_.rotation;
  TakeLayouts(std::move(layouts));
  Describe(known_.Names(poll_));
  if (const TopicLayout* log = OffsetsTopic()) known_.offsets_topic = *log;
  if (IsGone(kOffsetsTopic)) known_.offsets_topic.reset();
  const auto layout = layouts_.find(kOffsetsTopic);
  known_.offsets_topic_missing =
      layout != layouts_.end() && !layout->second && IsNoSuchTopic(layout->second.error());
}

// Asks for the metadata of those of `names` that this poll has none for yet.
void TopicReader::Describe(std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) {
    if (!MayAskAbout(poll_, name)) layouts_.try_emplace(name, std::unexpect, Error::kInvalidTopic);
    return layouts_.contains(name);
  });
  if (names.empty() || !metadata_broker_) return;
  auto metadata = ReadMetadata(poll_.Client(), *metadata_broker_, names, poll_.StepDeadline(0.25));
  if (metadata) TakeLayouts(std::move(metadata->topics));
}

void TopicReader::TakeLayouts(TopicLayouts layouts) {
  std::set<Error> errors;
  for (const auto& [name, layout] : layouts) {
    if (layout || IsNoSuchTopic(layout.error())) continue;
    errors.insert(layout.error());
    if (IsDenied(layout.error())) poll_.errors.ReportDenied(RightToDescribe(name), name);
  }
  for (const Error error : errors)
    poll_.errors.Report(kafka::Metadata::kApi.name, error, metadata_broker_);
  layouts_.merge(layouts);
}

bool TopicReader::IsGone(std::string_view name) const {
  const auto layout = layouts_.find(name);
  if (layout == layouts_.end() || layout->second) return false;
  return IsNoSuchTopic(layout->second.error()) || IsDenied(layout->second.error());
}

Maybe<PartitionId> TopicReader::PartitionCount(std::string_view name) const {
  const auto sample = samples_.find(name);
  if (sample == samples_.end() || sample->second.partitions.empty()) return std::nullopt;
  return static_cast<PartitionId>(sample->second.partitions.size());
}

// Whether it is watched for its own sake, if it exists.
bool TopicReader::IsListed(const std::string& name) const {
  return poll_.ListsCluster() && OwnsTopic(poll_.settings.scope, name);
}

const TopicLayout* TopicReader::OffsetsTopic() const {
  const auto layout = layouts_.find(kOffsetsTopic);
  const bool usable =
      layout != layouts_.end() && layout->second && !layout->second->partitions.empty();
  return usable ? &*layout->second : nullptr;
}

void TopicReader::ReadKnownStarts() {
  auto names = std::views::keys(known_.watched) | std::ranges::to<std::vector>();
  for (const auto& [name, layout] : layouts_) {
    if (layout && IsListed(name) && !known_.watched.contains(name)) names.push_back(name);
  }
  Watch(names);
}

TopicNames TopicReader::AddGroupsTopics(const TopicNames& names) {
  read_by_groups_.insert_range(names);
  return Watch({names.begin(), names.end()});
}

// Adds the samples that are new, with their starts, and returns the names of those that have any.
TopicNames TopicReader::Watch(const std::vector<std::string>& names) {
  std::vector<std::string> added;
  for (const std::string& name : names) {
    if (!samples_.contains(name) && poll_.settings.scope.topics.Allows(name)) added.push_back(name);
  }
  Describe(added);

  TopicNames described;
  for (const std::string& name : added) {
    if (IsGone(name)) continue;
    if (const auto layout = layouts_.find(name); layout != layouts_.end() && layout->second) {
      samples_[name] = ToSample(name, *layout->second, true);
      described.insert(name);
    } else {
      samples_[name] = ToSample(name, known_.watched[name], false);
    }
  }
  ReadOffsetsOf(
      described, ListOffsets::kEarliest, poll_.StepDeadline(1.0 / 3),
      [](PartitionSample& partition, const FoundOffset& found) { partition.start = found.offset; });
  return described;
}

void TopicReader::ReadEnds() {
  std::erase_if(samples_, [&](const auto& topic) {
    return !IsListed(topic.first) && !read_by_groups_.contains(topic.first);
  });
  TopicNames described;
  for (const auto& [name, sample] : samples_) {
    if (sample.described) described.insert(described.end(), name);
  }
  // A little is left for __consumer_offsets.
  ReadOffsetsOf(described, ListOffsets::kLatest, poll_.StepDeadline(0.95),
                [](PartitionSample& partition, const FoundOffset& found) {
                  partition.end = found.offset;
                  partition.asked = found.asked;
                  partition.answered = found.answered;
                });
}

template <typename Store>
void TopicReader::ReadOffsetsOf(const TopicNames& names, std::int64_t timestamp, Instant deadline,
                                Store store) {
  std::vector<OffsetQuery> queries;
  std::vector<PartitionSample*> partitions;
  for (const std::string& name : names) {
    for (PartitionId id = 0; PartitionSample& partition : samples_.at(name).partitions) {
      queries.push_back({name, id, partition.placement.leader, timestamp});
      partitions.push_back(&partition);
      ++id;
    }
  }
  SendOffsetQueries(
      poll_.Client(), queries, {.rotation = known_.rotation},
      [&](std::size_t query, const FoundOffset& found) { store(*partitions[query], found); });
  poll_.Client().Await(deadline);
}

kafka::LogPositions TopicReader::ReadOffsetsTopicEnds(std::span<const PartitionId> partitions) {
  kafka::LogPositions ends;
  const TopicLayout* log = OffsetsTopic();
  if (log == nullptr) return ends;
  const auto sample = samples_.find(kOffsetsTopic);
  std::vector<OffsetQuery> queries;
  for (const PartitionId id : partitions) {
    if (std::cmp_greater_equal(id, log->partitions.size())) continue;
    if (sample != samples_.end() && sample->second.partitions.at(id).end) {
      ends[id] = *sample->second.partitions[id].end;
    } else {
      queries.push_back({kOffsetsTopic, id, log->partitions[id].leader});
    }
  }
  SendOffsetQueries(poll_.Client(), queries, {}, [&](std::size_t query, const FoundOffset& found) {
    if (found.offset) ends[queries[query].partition] = *found.offset;
  });
  poll_.Client().Await(poll_.StepDeadline(0.25));
  return ends;
}

std::vector<TopicSample> TopicReader::Conclude() {
  std::erase_if(known_.watched, [&](const auto& topic) { return !samples_.contains(topic.first); });
  std::vector<TopicSample> samples;
  samples.reserve(samples_.size());
  for (auto& [name, sample] : samples_) {
    if (sample.described) known_.watched[name] = *layouts_.at(name);
    sample.exported = OwnsTopic(poll_.settings.scope, name);
    samples.push_back(std::move(sample));
  }
  samples_.clear();
  return samples;
}

}  // namespace lagwatch::poll
