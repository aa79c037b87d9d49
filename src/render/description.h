#pragma once

#include <span>
#include <string>

#include "render/cluster_view.h"

namespace lagwatch::render {

struct DescriptionStyle {
  bool with_partitions = false;
  bool coloured = false;
  bool one_look = false;  // No time has passed, so there are no rates and few verdicts.
};

// What `describe` prints: a table of `rows`, then one of their partitions. Unknown is a dash.
std::string DescriptionText(std::span<const GroupRow> rows, DescriptionStyle style);

}  // namespace lagwatch::render
