// The read-only JSON API. Each answer is made on request, from the newest reports.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "render/cluster_view.h"

namespace lagwatch::render {

using Query = std::multimap<std::string, std::string>;

struct ApiAnswer {
  int status = 200;  // HTTP's.
  std::string json;
};

// `path` and `query` are decoded, and may hold any bytes.
ApiAnswer AnswerApi(std::string_view path, const Query& query,
                    std::span<const ClusterView> clusters, Moment now);

}  // namespace lagwatch::render
