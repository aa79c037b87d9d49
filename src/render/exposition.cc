#include "render/exposition.h"

#include "render/metric_table.h"

namespace lagwatch::render {

Exposition::Exposition(const Report& report, const config::Cluster& cluster) {
  Labels labels = cluster.metrics.labels;
  if (!cluster.name.empty()) {
    labels["cluster_name"] = cluster.name;
  } else if (cluster.metrics.names == config::Metrics::Names::kKafkaLagExporter) {
    labels.try_emplace("cluster_name", "default");  // Its dashboards select by this label.
  }
  SeriesWriter out;
  for (const Metric& metric : KafkaMetrics()) {
    out.BeginFamily(metric.name, labels);
    const bool brief = metric.write_briefly != nullptr &&
                       cluster.metrics.detail < config::Metrics::Detail::kPartition;
    const auto write = brief ? metric.write_briefly : metric.write;
    if (metric.ServedWith(cluster.metrics)) write(report, out);
    families_.push_back(out.EndFamily());
  }
}

}  // namespace lagwatch::render
