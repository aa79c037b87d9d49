#include "app/serve/cluster_watch.h"

#include "app/answer_questions.h"
#include "app/serve/event_log.h"
#include "app/serve/start_up_pages.h"
#include "kafka/net/network.h"
#include "lag/calculator.h"
#include "log/log.h"
#include "poll/poller.h"
#include "render/troubled_partitions.h"

namespace lagwatch::app {
namespace {

// librdkafka and OpenSSL are initialised in the first poll, or in the look-ups after it.
constexpr int kPollsOfStartUp = 2;

Report Calculate(lag::Calculator& calculator, poll::Poller& poller, const config::Cluster& settings,
                 bool starting) {
  const Sample sample = poller.Take(settings);
  if (starting) ReleaseStartUpPages();
  LearnLateAnswers(calculator, poller);
  return calculator.Fold(sample, settings);
}

}  // namespace

ClusterWatch::ClusterWatch(config::Cluster settings, Publication& publication)
    : name_(settings.name),
      publication_(publication),
      network_(kafka::MakeNetwork()),
      new_settings_(std::move(settings)) {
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
  network_->Wake();
}

bool ClusterWatch::HasNewSettings() {
  const std::scoped_lock lock(mutex_);
  return new_settings_.has_value();
}

void ClusterWatch::Run(const std::stop_token& stop) {
  const std::stop_callback wake_to_stop(stop, [this] { network_->Wake(); });
  poll::Poller poller(*network_, name_,
                      [this](const std::string& request, const std::string& error) {
                        publication_.CountError(name_, request, error);
                      });
  lag::Calculator calculator;
  EventLog events(name_);
  render::TroubledPartitions troubled;
  config::Cluster settings;
  Instant next = SteadyNow();
  ReleaseStartUpPages();
  for (std::int64_t number = 1;; ++number) {
    poller.Idle(next, [&] { return stop.stop_requested() || HasNewSettings(); });
    if (stop.stop_requested()) return;
    if (const std::scoped_lock lock(mutex_); new_settings_) {
      settings = *std::move(new_settings_);
      new_settings_.reset();
      next = SteadyNow();
    }
    const Duration interval = settings.poll.interval;

    Report calculated = Calculate(calculator, poller, settings, number <= kPollsOfStartUp);
    if (settings.metrics.detail == config::Metrics::Detail::kTroubled) troubled.Choose(calculated);
    auto report = events.Record(std::move(calculated));
    if (stop.stop_requested()) return;
    log::Debug("polled", {{"cluster", name_},
                          {"groups", std::to_string(report->groups.size())},
                          {"milliseconds", std::to_string(report->poll_duration.count())}});
    publication_.Publish(settings, std::move(report));

    // Polls start on a fixed grid. One that overruns skips the starts that it missed.
    next += interval * (1 + ((SteadyNow() - next) / interval));
    AnswerQuestions(calculator, poller, settings, next - (interval / 20), [&](std::size_t probes) {
      publication_.CountProbes(name_, probes);
      return !stop.stop_requested();
    });
  }
}

}  // namespace lagwatch::app
