#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace lagwatch::days {

// What a Prometheus would have stored, in the notation of promtool's `input_series`.
class Scrapes {
 public:
  using Families = std::set<std::string, std::less<>>;

  explicit Scrapes(Families kept) : kept_(std::move(kept)) {}

  // An empty page is a scrape that failed.
  void Add(std::string_view instance, std::string_view page);
  // One line for each series: its name and labels, a tab, and its values.
  void Write(std::ostream& out);

 private:
  class Series {
   public:
    void Append(std::string_view value, std::int64_t scrape);
    const std::string& Finish(std::int64_t scrapes);

   private:
    void EndRun();
    void SkipTo(std::int64_t scrape);

    std::string text_;
    std::string value_;  // Repeated `run_` times, and not yet in the text.
    std::int64_t run_ = 0;
    std::int64_t length_ = 0;
  };

  using Target = std::map<std::string, Series, std::less<>>;

  void AddLine(Target& target, std::string_view line);

  Families kept_;
  std::map<std::string, Target> targets_;  // By instance.
  std::int64_t count_ = 0;
};

}  // namespace lagwatch::days
