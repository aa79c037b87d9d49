#include "scrapes.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "world.h"

namespace lagwatch::days {

void Scrapes::Series::Append(std::string_view value, std::int64_t scrape) {
  SkipTo(scrape);
  // promtool cannot repeat a value that ends in a letter, such as +Inf.
  if (value != value_ || value.back() > '9') EndRun();
  value_ = value;
  ++run_;
  ++length_;
}

void Scrapes::Series::EndRun() {
  if (run_ > 0) absl::StrAppend(&text_, " ", value_);
  if (run_ > 1) absl::StrAppend(&text_, "x", run_ - 1);
  run_ = 0;
}

// Prometheus marks a series as stale in the first scrape that lacks it.
void Scrapes::Series::SkipTo(std::int64_t scrape) {
  if (length_ == scrape) return;
  EndRun();
  if (length_ > 0) {
    text_ += " stale";
    ++length_;
  }
  if (length_ < scrape) absl::StrAppend(&text_, " _x", scrape - length_);
  length_ = scrape;
}

const std::string& Scrapes::Series::Finish(std::int64_t scrapes) {
  SkipTo(std::min(scrapes, length_ + 1));
  EndRun();
  return text_;
}

void Scrapes::Add(std::string_view instance, std::string_view page) {
  Target& target = targets_[std::string(instance)];
  target["up"].Append(page.empty() ? "0" : "1", count_);
  for (const std::string_view line : absl::StrSplit(page, '\n')) AddLine(target, line);
  ++count_;
}

void Scrapes::AddLine(Target& target, std::string_view line) {
  const std::string_view family = line.substr(0, std::min(line.find('{'), line.find(' ')));
  if (!kept_.contains(family)) return;
  const std::string_view key = line.substr(0, line.rfind(' '));
  std::string value(line.substr(key.size() + 1));
  if (family.ends_with("_timestamp_seconds") || family.ends_with("_time_seconds"))
    value = std::to_string(std::stod(value) - Seconds(kFirstScrape.time_since_epoch()));
  auto series = target.find(key);
  if (series == target.end()) series = target.try_emplace(std::string(key)).first;
  series->second.Append(value, count_);
}

void Scrapes::Write(std::ostream& out) {
  for (auto& [instance, target] : targets_) {
    for (auto& [key, series] : target) {
      out << (key.ends_with('}') ? key.substr(0, key.size() - 1) + "," : key + "{")
          << R"(job="lagwatch",instance=")" << instance << "\"}\t" << series.Finish(count_) << '\n';
    }
  }
}

}  // namespace lagwatch::days
