// The read-only JSON API. Each answer is made on request, from the newest reports.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "render/cluster_view.h"
#include "render/json/json.h"
#include "render/parameters.h"

namespace lagwatch::render {

// A long answer is never held whole: it keeps its reports, and is written from them in pieces.
struct ApiAnswer {
  int status = 200;  // HTTP's.
  std::size_t size = 0;
  JsonWriter write;
};

// `path` and `query` are decoded, and may hold any bytes. A bad request gets an error in JSON, with
// its HTTP status. Any thread may call it.
ApiAnswer AnswerApi(std::string_view path, const Query& query, std::vector<ClusterView> clusters,
                    Moment now);

}  // namespace lagwatch::render
