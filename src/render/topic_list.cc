#include "render/topic_list.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <utility>

namespace lagwatch::render {
namespace {

// Without an owner, a commit is all that shows a reader: of a share group, or one that never joins.
bool IsAtWork(const GroupReport& group, const PartitionLag& partition) {
  if (partition.owner) return true;
  if (partition.flags.Has(Flag::kUnread) || partition.flags.Has(Flag::kUnowned)) return false;
  if (HasMembers(group.state)) return true;
  if (partition.flags.Has(Flag::kStalled)) return false;
  return group.protocol == kNoProtocol || !IsTrouble(group.status);
}

std::vector<PartitionId> FindUnread(const TopicRow& row) {
  std::vector<bool> read(row.topic->partitions.size());
  for (const Reader& reader : row.readers) {
    if (!reader.IsActive()) continue;
    for (const PartitionLag& partition : reader.lag->partitions) {
      if (partition.partition < 0 || partition.partition >= std::ssize(read)) continue;
      if (IsAtWork(*reader.group, partition)) read[partition.partition] = true;
    }
  }
  std::vector<PartitionId> unread;
  for (PartitionId id = 0; id < std::ssize(read); ++id) {
    if (!read[id]) unread.push_back(id);
  }
  return unread;
}

// Call once the row has all its readers.
void CompleteTopicRow(TopicRow& row) {
  std::ranges::stable_sort(row.readers, {}, [](const Reader& reader) {
    return std::pair(!reader.IsActive(), reader.group->status);
  });
  row.unread = FindUnread(row);
}

std::vector<TopicRow> MatchingTopics(const ClusterView& cluster, const Search& search) {
  std::vector<TopicRow> rows;
  for (const TopicReport& topic : cluster.report->topics) {
    if (search.IsIn(topic.name)) rows.push_back({.cluster = &cluster, .topic = &topic});
  }
  const auto name = [](const TopicRow& row) -> const std::string& { return row.topic->name; };
  for (const GroupReport& group : cluster.report->groups) {
    for (const TopicLag& lag : group.topics) {
      const auto row = std::ranges::lower_bound(rows, lag.topic, {}, name);
      if (row != rows.end() && name(*row) == lag.topic) row->readers.push_back({&group, &lag});
    }
  }
  std::ranges::for_each(rows, CompleteTopicRow);
  return rows;
}

bool TopicNameBefore(const TopicRow& a, const TopicRow& b) {
  return NameBefore(a.topic->name, b.topic->name);
}

// A topic without any reader is common, and no sign of trouble.
bool TopicTroubleBefore(const TopicRow& a, const TopicRow& b) {
  const auto weight = [](const TopicRow& row) {
    const bool is_read = !row.readers.empty() && row.readers.front().IsActive();
    return std::tuple(row.topic->silent, is_read && !row.unread.empty(),
                      is_read && IsTrouble(row.readers.front().group->status), is_read);
  };
  return weight(a) != weight(b) ? weight(a) > weight(b) : TopicNameBefore(a, b);
}

Maybe<std::int64_t> ReadersOf(const TopicRow& row) {
  return static_cast<std::int64_t>(row.ActiveReaders());
}

Maybe<std::int64_t> PartitionsOf(const TopicRow& row) { return std::ssize(row.topic->partitions); }

constexpr Order<TopicRow> kTopicOrders[] = {
    {"trouble", TopicTroubleBefore},
    {"name", TopicNameBefore},
    LargestFirst<TopicRow, [](const TopicRow& row) { return row.topic->write_rate; }>("write_rate"),
    LargestFirst<TopicRow, ReadersOf>("readers"),
    LargestFirst<TopicRow, PartitionsOf>("partitions"),
};

}  // namespace

std::size_t TopicRow::ActiveReaders() const {
  return std::ranges::count_if(readers, &Reader::IsActive);
}

std::span<const Order<TopicRow>> TopicOrders() { return kTopicOrders; }

TopicRow MakeTopicRow(const ClusterView& cluster, const TopicReport& topic) {
  TopicRow row{.cluster = &cluster, .topic = &topic};
  for (const GroupReport& group : cluster.report->groups) {
    const auto lag = std::ranges::lower_bound(group.topics, topic.name, {}, &TopicLag::topic);
    if (lag != group.topics.end() && lag->topic == topic.name)
      row.readers.push_back({&group, &*lag});
  }
  CompleteTopicRow(row);
  return row;
}

Listed<TopicRow> ListTopics(std::span<const ClusterView* const> clusters,
                            const ListQuery<TopicRow>& query) {
  std::vector<TopicRow> rows;
  for (const ClusterView* cluster : clusters)
    std::ranges::move(MatchingTopics(*cluster, query.search), std::back_inserter(rows));
  return Rank(rows, query);
}

}  // namespace lagwatch::render
