#include "app/serve/own_metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

namespace lagwatch::app {
namespace {

using prometheus::Registry;

auto& Gauges(Registry& registry, const char* name, const char* help,
             const prometheus::Labels& labels = {}) {
  return prometheus::BuildGauge().Name(name).Help(help).Labels(labels).Register(registry);
}

auto& Counters(Registry& registry, const char* name, const char* help,
               const prometheus::Labels& labels = {}) {
  return prometheus::BuildCounter().Name(name).Help(help).Labels(labels).Register(registry);
}

std::vector<prometheus::MetricFamily> ReadProcess() {
  Registry registry;
  Counters(registry, "process_cpu_seconds_total", "CPU time used, in user and system mode.")
      .Add({})
      .Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);

  double virtual_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages) {
    const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
    Gauges(registry, "process_virtual_memory_bytes", "Address space in use.")
        .Add({})
        .Set(virtual_pages * page);
    Gauges(registry, "process_resident_memory_bytes", "Memory in use.")
        .Add({})
        .Set(resident_pages * page);
  }
  std::error_code error;
  if (const std::filesystem::directory_iterator files("/proc/self/fd", error); !error) {
    Gauges(registry, "process_open_fds", "Open file descriptors.")
        .Add({})
        .Set(static_cast<double>(std::distance(files, {})));
  }
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    Gauges(registry, "process_max_fds", "The limit on open file descriptors.")
        .Add({})
        .Set(static_cast<double>(limit.rlim_cur));
  }
  return registry.Collect();
}

}  // namespace

void ClusterMetrics::Snapshot::Replace(const std::map<prometheus::Labels, double>& series) {
  for (prometheus::Gauge* gauge : gauges_) family_.Remove(gauge);
  gauges_.clear();
  for (const auto& [labels, value] : series) {
    prometheus::Gauge& gauge = family_.Add(labels);
    gauge.Set(value);
    gauges_.push_back(&gauge);
  }
}

ClusterMetrics::ClusterMetrics(const std::string& cluster)
    : labels_(cluster.empty() ? prometheus::Labels{}
                              : prometheus::Labels{{"cluster_name", cluster}}),
      up_(Gauges(registry_, "lagwatch_up", "1 if the last poll got an answer from the cluster.",
                 labels_)
              .Add({})),
      polls_(Counters(registry_, "lagwatch_polls_total", "Polls ended and published.", labels_)
                 .Add({})),
      poll_duration_(prometheus::BuildHistogram()
                         .Name("lagwatch_poll_duration_seconds")
                         .Help("How long polls take.")
                         .Labels(labels_)
                         .Register(registry_)
                         .Add({}, prometheus::Histogram::BucketBoundaries{0.05, 0.1, 0.25, 0.5, 1,
                                                                          2.5, 5, 10, 30})),
      probes_(Counters(registry_, "lagwatch_probes_total", "Partitions looked up by timestamp.",
                       labels_)
                  .Add({})),
      throttled_(Counters(registry_, "lagwatch_throttled_seconds_total",
                          "Time for which brokers' quotas made lagwatch wait.", labels_)
                     .Add({})),
      dropped_groups_(Gauges(registry_, "lagwatch_dropped_groups",
                             "Groups left out because a limit was reached.", labels_)
                          .Add({})),
      errors_(Counters(registry_, "lagwatch_errors_total", "Requests that failed.", labels_)),
      last_success_(Gauges(registry_, "lagwatch_last_success_timestamp_seconds",
                           "When a poll last got an answer.", labels_)),
      broker_up_(Gauges(registry_, "lagwatch_broker_up", "1 if the broker answers.", labels_)),
      rebalance_source_(Gauges(registry_, "lagwatch_rebalance_source",
                               "Where rebalances are counted from.", labels_)),
      total_shards_(Gauges(registry_, "lagwatch_total_shards",
                           "How many shards share the cluster, and which this is.", labels_)) {}

void ClusterMetrics::RecordPoll(const Report& report, const config::Scope& scope) {
  up_.Set(report.up ? 1 : 0);
  polls_.Increment();
  throttled_.Increment(Seconds(report.throttled));
  poll_duration_.Observe(Seconds(report.poll_duration));
  dropped_groups_.Set(static_cast<double>(report.dropped_groups));
  if (report.last_success)
    last_success_.Replace({{{}, Seconds(report.last_success->time_since_epoch())}});
  rebalance_source_.Replace({{{{"source", std::string(Name(report.rebalance_source))}}, 1}});
  total_shards_.Replace({{{{"shard", std::to_string(scope.shard)}}, scope.total_shards}});
  std::map<prometheus::Labels, double> brokers;
  for (const Broker& broker : report.brokers) {
    if (broker.up)
      brokers[{{"id", std::to_string(std::to_underlying(broker.id))}}] = *broker.up ? 1 : 0;
  }
  broker_up_.Replace(brokers);
}

void ClusterMetrics::WithdrawPoll() {
  up_.Set(0);
  broker_up_.Replace({});
}

void ClusterMetrics::CountError(const std::string& request, const std::string& error) {
  errors_.Add({{"request", request}, {"error", error}}).Increment();
}

ProcessMetrics::ProcessMetrics()
    : reload_succeeded_(Gauges(registry_, "lagwatch_config_last_reload_successful",
                               "0 if the last reload was refused.")
                            .Add({})) {
  reload_succeeded_.Set(1);
  Gauges(registry_, "lagwatch_build_info", "The version of lagwatch.")
      .Add({{"version", LAGWATCH_VERSION}})
      .Set(1);
  Gauges(registry_, "kafka_exporter_build_info",
         "The same, for dashboards that find exporters by this name.")
      .Add({{"version", "lagwatch-" LAGWATCH_VERSION}})
      .Set(1);
  Gauges(registry_, "process_start_time_seconds", "When the process started.")
      .Add({})
      .SetToCurrentTime();
}

std::vector<prometheus::MetricFamily> ProcessMetrics::Collect() const {
  auto families = registry_.Collect();
  families.append_range(ReadProcess());
  return families;
}

}  // namespace lagwatch::app
