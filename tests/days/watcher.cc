#include "watcher.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "render/exposition.h"
#include "render/metric_table.h"
#include "render/scrape.h"

namespace lagwatch::days {
namespace {

// lagwatch_errors_total has no series here: the rules read it only for ZooKeeper.
constexpr auto kOwnFamilies = std::to_array<std::string_view>(
    {"lagwatch_up", "lagwatch_polls_total", "lagwatch_dropped_groups", "lagwatch_total_shards",
     "lagwatch_rebalance_source", "lagwatch_last_success_timestamp_seconds",
     "lagwatch_errors_total", "process_start_time_seconds"});

std::int64_t UnixSeconds(WallTime time) {
  return std::chrono::floor<Time>(time.time_since_epoch()).count();
}

}  // namespace

Watcher::Watcher(World& world) : world_(world) {
  world.kafka.settings.metrics.detail = config::Metrics::Detail::kTopic;
  world.kafka.source = world.plan.may_read ? RebalanceSource::kLog : RebalanceSource::kPoll;
}

bool Watcher::Serves(std::string_view family) {
  return std::ranges::contains(kOwnFamilies, family) ||
         std::ranges::contains(render::KafkaMetrics(), family, &render::Metric::name);
}

void Watcher::SetRunning(bool running) {
  if (!running) process_.reset();
  if (!running || process_) return;
  ++starts_;
  process_ = {.started = world_.now,
              .next_poll = world_.now,
              .phase = Duration(world_.dice.Whole(100, 4900))};
  std::destroy_at(&world_.kafka.calculator);
  std::construct_at(&world_.kafka.calculator);
}

bool Watcher::Poll(bool kafka_answers) {
  if (!process_ || world_.now < process_->next_poll) return false;
  lag::Simulation& kafka = world_.kafka;
  process_->next_poll += std::chrono::ceil<Time>(kafka.settings.poll.interval);
  // __consumer_offsets is followed from its end, and only with the right to read it.
  if (!world_.plan.may_read || !process_->has_seen_kafka) kafka.events.clear();
  kafka.may_read = world_.plan.may_read && kafka_answers;
  kafka.edit_sample = [=, this](Sample& sample) { Censor(sample, kafka_answers); };
  world_.SetClock(world_.now, process_->phase);
  kafka.PollNow();
  ++process_->polls;
  process_->has_seen_kafka |= kafka_answers;
  process_->last_poll_answered = kafka_answers;
  return true;
}

// Takes from a sample what the poller could not have known.
void Watcher::Censor(Sample& sample, bool kafka_answers) const {
  for (GroupSample& group : sample.groups)
    group.followed = group.followed && kafka_answers && process_->last_poll_answered;
  if (kafka_answers) return;
  if (!process_->has_seen_kafka) sample = {.taken = sample.taken};
  sample.answered = false;
  for (Broker& broker : sample.brokers) broker.up = false;
  for (GroupSample& group : sample.groups) group = {.name = group.name, .protocol = group.protocol};
  for (TopicSample& topic : sample.topics) {
    topic.described = false;
    for (PartitionSample& partition : topic.partitions) partition = {partition.placement};
  }
}

std::string Watcher::OwnMetrics() const {
  std::string text =
      absl::StrCat("process_start_time_seconds ", UnixSeconds(kFirstScrape + process_->started),
                   "\nlagwatch_up ", process_->last_poll_answered ? 1 : 0,
                   "\nlagwatch_polls_total ", process_->polls, "\nlagwatch_dropped_groups 0\n");
  if (process_->polls == 0) return text;
  const Report& report = world_.kafka.report;
  absl::StrAppend(&text, "lagwatch_total_shards{shard=\"0\"} 1\n",
                  "lagwatch_rebalance_source{source=\"", Name(report.rebalance_source), "\"} 1\n");
  if (report.last_success) {
    absl::StrAppend(&text, "lagwatch_last_success_timestamp_seconds ",
                    UnixSeconds(*report.last_success), "\n");
  }
  return text;
}

std::string Watcher::Page() const {
  if (!process_) return {};
  if (process_->polls == 0) return OwnMetrics();
  const render::Scrape scrape(
      {std::make_shared<const render::Exposition>(world_.kafka.report, world_.kafka.settings)},
      OwnMetrics());
  std::string text;
  const bool whole = scrape.WritePlain([&](std::string_view piece) {
    text += piece;
    return true;
  });
  if (!whole) throw std::runtime_error("the page does not inflate");
  return text;
}

std::string Watcher::Instance() const {
  return absl::StrCat("lagwatch-", world_.plan.moves ? starts_ : 1);
}

}  // namespace lagwatch::days
