#pragma once

#include <memory>
#include <string>
#include <utility>

#include "../made_reports.h"
#include "render/cluster_view.h"

namespace lagwatch::render {

using history::History;

inline ClusterView View(std::string name, std::shared_ptr<const Report> report) {
  auto history = std::make_shared<History>();
  if (report) history->Append(report);
  return {std::move(name), 10s, std::move(report), std::move(history)};
}

}  // namespace lagwatch::render
