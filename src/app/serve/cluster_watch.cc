#include "app/serve/cluster_watch.h"

#include "app/inquire.h"
#include "lag/calculator.h"
#include "log/log.h"
#include "poll/poller.h"

namespace lagwatch::app {

ClusterWatch::ClusterWatch(config::Cluster settings, Publication& publication)
    : name_(settings.name), publication_(publication), new_settings_(std::move(settings)) {
  publication_.Add(name_);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

ClusterWatch::~ClusterWatch() {
  thread_.request_stop();
  publication_.Remove(name_);
}

void ClusterWatch::Reconfigure(config::Cluster settings) {
  const std::scoped_lock lock(mutex_);
  new_settings_ = std::move(settings);
  wake_.notify_one();
}

void ClusterWatch::Run(const std::stop_token& stop) {
  poll::Poller poller(name_, [this](const std::string& request, const std::string& error) {
    publication_.CountError(name_, request, error);
  });
  lag::Calculator calculator;
  config::Cluster settings;
  Instant next = SteadyNow();
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      if (wake_.wait_until(lock, stop, next, [this] { return new_settings_.has_value(); })) {
        settings = *std::exchange(new_settings_, std::nullopt);
        next = SteadyNow();
      }
    }
    if (stop.stop_requested()) return;
    const Duration interval = settings.poll.interval;

    auto report = std::make_shared<const Report>(calculator.Fold(poller.Take(settings), settings));
    if (stop.stop_requested()) return;
    log::Debug("polled", {{"cluster", name_},
                          {"groups", std::to_string(report->groups.size())},
                          {"milliseconds", std::to_string(report->poll_duration.count())}});
    publication_.Publish(settings, std::move(report));

    // Polls start on a fixed grid. One that overruns skips the starts that it missed.
    next += interval * (1 + ((SteadyNow() - next) / interval));
    Inquire(calculator, poller, settings, next - (interval / 20), [&](std::size_t probes) {
      publication_.CountProbes(name_, probes);
      return !stop.stop_requested();
    });
  }
}

}  // namespace lagwatch::app
