#pragma once

#include <span>
#include <string>

#include "render/cluster_view.h"
#include "render/topic_list.h"

namespace lagwatch::render {

struct DescriptionStyle {
  bool with_partitions = false;
  bool coloured = false;
  bool one_look = false;        // No time has passed, so there are no rates and few verdicts.
  bool folds_inactive = false;  // Inactive groups are only counted.
};

// What `describe` prints: tables of `topics` and of `groups`, why groups are in trouble, and a
// table of their partitions. Unknown is a dash. Any thread may call it.
std::string DescriptionText(std::span<const GroupRow> groups, std::span<const TopicRow> topics,
                            DescriptionStyle style);

}  // namespace lagwatch::render
