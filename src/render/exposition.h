#pragma once

#include <vector>

#include "config/settings.h"
#include "model/report.h"
#include "render/deflate.h"

namespace lagwatch::render {

// One cluster's series, rendered and compressed once. Each family is kept apart and without its
// header, because the format wants all clusters' series of a family together. It never changes, so
// any thread may read it.
class Exposition {
 public:
  Exposition(const Report& report, const config::Cluster& cluster);

  // In the order of KafkaMetrics; empty for a family without series.
  [[nodiscard]] const std::vector<Deflated>& Families() const { return families_; }

 private:
  std::vector<Deflated> families_;
};

}  // namespace lagwatch::render
