// Every metric about Kafka that lagwatch serves. docs/metrics.md is checked against this table.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "config/settings.h"
#include "model/report.h"
#include "render/series_writer.h"

namespace lagwatch::render {

struct Metric {
  std::string_view name;
  std::string_view help;
  void (*write)(const Report&, SeriesWriter&);
  config::Metrics::Detail least_detail = config::Metrics::Detail::kTopic;
  std::optional<config::Metrics::Names> only_with;  // For a name that another exporter coined.
  // In place of `write` below the detail `partition`, where each series counts. May be null.
  void (*write_briefly)(const Report&, SeriesWriter&) = nullptr;

  [[nodiscard]] std::string_view Type() const {
    return name.ends_with("_total") ? "counter" : "gauge";
  }
  [[nodiscard]] bool ServedWith(const config::Metrics& settings) const;
};

// In the order in which they are served. The table is constant, so any thread may read it.
std::span<const Metric> KafkaMetrics();

}  // namespace lagwatch::render
