#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kafka/environment.h"
#include "model/sample.h"
#include "poll/poll_context.h"
#include "poll/topics/metadata.h"

namespace lagwatch::poll {

// What is remembered of topics between polls.
struct KnownTopics {
  // The topics of the last sample, each as it was last described.
  std::map<std::string, TopicLayout, std::less<>> watched;
  // None while __consumer_offsets does not exist or cannot be seen.
  std::optional<TopicLayout> offsets_topic;
  bool offsets_topic_missing = false;  // This poll was told that it does not exist.
  std::size_t rotation = 0;            // See OffsetBatching.

  // The topics to ask for metadata about at the start of a poll.
  [[nodiscard]] std::vector<std::string> Names(const PollContext& poll) const;
  // The number of partitions of __consumer_offsets, or else Kafka's default.
  [[nodiscard]] PartitionId OffsetsPartitions() const;
  [[nodiscard]] Maybe<BrokerId> OffsetsLeader(PartitionId partition) const;
  [[nodiscard]] std::set<BrokerId> AbsentBrokers() const;
};

// Reads the topics of one poll. A topic is watched because the cluster lists it or because a
// watched group reads it. It is dropped only when a broker that is asked for it by name says that
// it does not exist, or may not be described.
//
// Call ReadKnownStarts, AddGroupsTopics, ReadEnds and Conclude in that order. The reads block the
// cluster's thread, within the poll's deadline. An offset that cannot be read stays unknown.
class TopicReader {
 public:
  // `layouts` are what `metadata_broker` has said in this poll. Asks it about the known topics that
  // they leave out, and updates `known.offsets_topic`.
  TopicReader(const PollContext& poll, KnownTopics& known, Maybe<BrokerId> metadata_broker,
              TopicLayouts layouts);

  // Reads the log starts of the topics that are listed, or were in the last sample.
  void ReadKnownStarts();
  // Notes that watched groups read `names`, and reads the log starts that this poll has not asked
  // for yet. Returns the topics whose starts it asked for. Commits on those must be read again, or
  // they could be older than the starts.
  TopicNames AddGroupsTopics(const TopicNames& names);
  void ReadEnds();

  // Whether a broker has said in this poll that the topic does not exist, or may not be described.
  [[nodiscard]] bool IsGone(std::string_view name) const;
  // Unknown for a topic that is not watched, or has never been described.
  [[nodiscard]] Maybe<PartitionId> PartitionCount(std::string_view name) const;

  // __consumer_offsets as it was described in this poll; null if it was not.
  [[nodiscard]] const TopicLayout* OffsetsTopic() const;
  // The end offsets of these partitions of __consumer_offsets, without those whose leaders do not
  // answer. It asks only for what ReadEnds has not read.
  [[nodiscard]] kafka::LogPositions ReadOffsetsTopicEnds(std::span<const PartitionId> partitions);

  // The topics for this poll's sample, which become the known ones.
  std::vector<TopicSample> Conclude();

 private:
  void Describe(std::vector<std::string> names);
  void TakeLayouts(TopicLayouts layouts);
  TopicNames Watch(const std::vector<std::string>& names);
  template <typename Store>
  void ReadOffsetsOf(const TopicNames& names, std::int64_t timestamp, Instant deadline,
                     Store store);

  [[nodiscard]] bool IsListed(const std::string& name) const;

  const PollContext& poll_;
  KnownTopics& known_;
  const Maybe<BrokerId> metadata_broker_;
  TopicLayouts layouts_;
  std::map<std::string, TopicSample, std::less<>> samples_;
  TopicNames read_by_groups_;
};

}  // namespace lagwatch::poll
