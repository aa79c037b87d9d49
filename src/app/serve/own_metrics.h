#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "config/settings.h"
#include "model/report.h"

namespace lagwatch::app {

// lagwatch's metrics about its own work on one cluster. Collect and the counters are safe from any
// thread. RecordPoll and WithdrawPoll are for one thread at a time.
class ClusterMetrics {
 public:
  explicit ClusterMetrics(const std::string& cluster);

  void RecordPoll(const Report& report, const config::Scope& scope);
  // Call it when the last poll is too old to say whether the cluster and its brokers answer.
  void WithdrawPoll();
  void CountError(const std::string& request, const std::string& error);
  void CountProbes(std::size_t probes) { probes_.Increment(static_cast<double>(probes)); }

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const {
    return registry_.Collect();
  }

 private:
  // A family whose whole set of series each poll replaces.
  class Snapshot {
   public:
    explicit Snapshot(prometheus::Family<prometheus::Gauge>& family) : family_(family) {}
    void Replace(const std::map<prometheus::Labels, double>& series);

   private:
    prometheus::Family<prometheus::Gauge>& family_;
    std::vector<prometheus::Gauge*> gauges_;
  };

  prometheus::Labels labels_;
  prometheus::Registry registry_;
  prometheus::Gauge& up_;
  prometheus::Counter& polls_;
  prometheus::Histogram& poll_duration_;
  prometheus::Counter& probes_;
  prometheus::Counter& throttled_;
  prometheus::Gauge& dropped_groups_;
  prometheus::Family<prometheus::Counter>& errors_;
  Snapshot last_success_;
  Snapshot broker_up_;
  Snapshot rebalance_source_;
  Snapshot total_shards_;
};

// lagwatch's metrics about the whole process. Safe from any thread.
class ProcessMetrics {
 public:
  ProcessMetrics();

  void CountReload(bool succeeded) { reload_succeeded_.Set(succeeded ? 1 : 0); }

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const;

 private:
  prometheus::Registry registry_;
  prometheus::Gauge& reload_succeeded_;
};

}  // namespace lagwatch::app
