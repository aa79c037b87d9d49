// Lists topics, with the watched groups that read them. Rows point into the clusters' reports,
// which must outlive them. Pure functions, for any thread.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "render/cluster_view.h"
#include "render/listing.h"

namespace lagwatch::render {

struct Reader {
  const GroupReport* group = nullptr;
  const TopicLag* lag = nullptr;  // Its part on this topic.

  // False for a group that is inactive, or has left the topic.
  [[nodiscard]] bool IsActive() const { return group->status != Status::kInactive && !lag->left; }
};

struct TopicRow {
  const ClusterView* cluster = nullptr;
  const TopicReport* topic = nullptr;
  std::vector<Reader> readers;  // Worst first.
  // The partitions that no active reader is at work on, ascending. A stalled member is at work.
  std::vector<PartitionId> unread;

  [[nodiscard]] std::size_t ActiveReaders() const;
};

// The first is the default.
std::span<const Order<TopicRow>> TopicOrders();

// These need the clusters' reports.
TopicRow MakeTopicRow(const ClusterView& cluster, const TopicReport& topic);
Listed<TopicRow> ListTopics(std::span<const ClusterView* const> clusters,
                            const ListQuery<TopicRow>& query);

}  // namespace lagwatch::render
