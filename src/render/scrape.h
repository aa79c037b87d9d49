#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::render {

class Exposition;

// The body of one answer at /metrics: each cluster's series, which were compressed when they were
// rendered, joined with lagwatch's own into one gzip stream. It copies none of them, and keeps them
// alive for as long as it is being sent. It never changes, so any thread may send it.
class Scrape {
 public:
  using FamilyNames = std::set<std::string, std::less<>>;

  // If `only` names any families, the clusters' others are left out.
  Scrape(std::vector<std::shared_ptr<const Exposition>> clusters, std::string_view own_metrics,
         const FamilyNames& only = {});

  // Each gives the body to `write` piece by piece, and stops with false as soon as `write` does.
  using Sink = std::function<bool(std::string_view)>;
  [[nodiscard]] bool WriteGzip(const Sink& write) const;
  [[nodiscard]] bool WritePlain(const Sink& write) const;

  [[nodiscard]] std::size_t GzipSize() const { return gzip_size_; }
  [[nodiscard]] std::size_t PlainSize() const { return plain_size_; }

 private:
  std::vector<std::shared_ptr<const void>> owners_;
  std::vector<std::string_view> blocks_;  // Raw deflate.
  std::string trailer_;
  std::size_t gzip_size_ = 0;
  std::size_t plain_size_ = 0;
};

}  // namespace lagwatch::render
