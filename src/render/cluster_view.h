#pragma once

#include <memory>
#include <string>

#include "history/history.h"
#include "model/report.h"

namespace lagwatch::render {

// One cluster's newest results, held for as long as an answer takes to make. Any thread may read
// them.
struct ClusterView {
  std::string name;
  Duration interval{};                              // Between polls.
  std::shared_ptr<const Report> report;             // Null until the first poll has ended.
  std::shared_ptr<const history::History> history;  // Null in `describe`.
};

struct GroupRow {
  const ClusterView* cluster = nullptr;
  const GroupReport* group = nullptr;
};

}  // namespace lagwatch::render
