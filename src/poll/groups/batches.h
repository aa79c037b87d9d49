#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "poll/groups/group_reader.h"

namespace lagwatch::poll {

using Groups = std::vector<std::size_t>;  // Places among the queries.

// Divides `groups` in order. One that alone has more than `most_commits` gets a batch to itself.
inline std::vector<Groups> InBatches(const Groups& groups, std::span<const GroupQuery> queries,
                                     std::size_t most_groups, std::size_t most_commits) {
  std::vector<Groups> batches;
  std::size_t commits = 0;
  for (const std::size_t group : groups) {
    const std::size_t size = std::min(queries[group].expected_commits, most_commits + 1);
    commits += size;
    if (batches.empty() || batches.back().size() == most_groups || commits > most_commits) {
      batches.emplace_back();
      commits = size;
    }
    batches.back().push_back(group);
  }
  return batches;
}

}  // namespace lagwatch::poll
