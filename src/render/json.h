// The JSON of the API and of `describe`. What is unknown is null.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "render/cluster_view.h"

namespace lagwatch::render {

// A part of a long list.
struct Window {
  std::size_t offset = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();

  template <typename T>
  [[nodiscard]] std::span<T> Of(std::span<T> all) const {
    all = all.subspan(std::min(offset, all.size()));
    return all.first(std::min(limit, all.size()));
  }
};

struct GroupList {
  std::span<const GroupRow> rows;
  std::size_t total = 0;                   // Of which `rows` are a window.
  std::map<Status, std::size_t> statuses;  // Counted before the filter on status.
  bool with_history = false;
};

// A short stand-in for a name that is too long for a URL.
std::string GroupId(const std::string& name);

std::string ClustersJson(std::span<const ClusterView> clusters, Moment now);
std::string GroupsJson(const GroupList& list);
std::string GroupJson(const GroupRow& row, Window partitions);
std::string ErrorJson(std::string_view code, std::string_view message);

// One line, given to `write` a group at a time.
void WriteDescriptionJson(std::span<const GroupRow> rows, bool with_partitions,
                          const std::function<void(std::string_view)>& write);

}  // namespace lagwatch::render
