#include "lag/probe_planner.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

namespace lagwatch::lag {
namespace {

using Kind = Question::Kind;
constexpr std::size_t kKinds = std::to_underlying(Kind::kSize) + 1;

constexpr int kPollsBetweenRetentionChecks = 60;
constexpr int kPollsBetweenFailedRetentionChecks = 10;
constexpr int kPollsBetweenSizeChecks = 30;
constexpr int kPollsBetweenProducerChecks = 30;

PartitionLog& LogOf(const PendingProbe& asker) {
  return *asker.topic->Partition(asker.tracker->partition);
}

void LearnSize(std::int64_t bytes, PartitionLog& log) {
  const OffsetCount held = *log.end - *log.start;
  if (held > 0) log.bytes_per_offset = static_cast<float>(bytes) / static_cast<float>(held);
}

void LearnProducer(const Question& question, PartitionLog& log) {
  if (!question.producer_id || question.from != log.stable) return;
  log.producer = std::make_unique<Producer>(*question.producer_id, question.transactional_id);
  if (!question.transactional_id.empty()) log.producer_due = Instant::max();
}

void LearnStableOffset(Offset stable, PartitionLog& log, const Precision& precision) {
  const Instant now = precision.now.steady;
  if (log.stable != stable || log.held_until == Instant::min()) {
    log.open_since = now;
    log.producer.reset();
    log.producer_due = Instant::min();
  }
  log.stable = stable;
  log.held_until = stable < log.end ? now + (precision.interval * 5 / 2) : Instant::min();
}

}  // namespace

void LearnLookUp(const Question& question, TopicLogs& topics, const Precision& precision) {
  const auto topic = topics.find(question.topic);
  if (topic == topics.end() || topic->second.Life() != question.mark.topic_life) return;
  PartitionLog* log = topic->second.Partition(question.partition);
  if (log == nullptr) return;
  // The clocks as they stood to each other at the asking: the wall clock may have been set since.
  const Moment clocks{.steady = question.mark.time, .wall = question.time};
  const auto stamp = question.timestamp.transform([&](WallTime time) {
    // Clamped, because a producer can stamp a record with the largest time there is.
    return clocks.ToSteady(std::min(time, precision.now.wall + std::chrono::days(365)));
  });
  log->timeline.LearnMarked(question.from, question.mark, question.offset, stamp, precision);
}

ProbePlanner::ProbePlanner(PendingProbes pending, TopicLogs& topics, const Precision& precision,
                           const std::vector<Broker>& brokers, std::size_t probes_per_broker)
    : pending_(std::move(pending)), topics_(topics), precision_(precision) {
  for (const Broker& broker : brokers) {
    if (broker.up != false) probes_left_[broker.id] = probes_per_broker;
  }
}

// The most urgent request of each kind for each partition. Trackers with none left are let go.
std::vector<ProbePlanner::Planned> ProbePlanner::GatherRequests() {
  std::vector<Planned> plan;
  std::unordered_map<const PartitionLog*, std::array<Maybe<std::int32_t>, kKinds>> places;
  std::erase_if(pending_, [&](const PendingProbe& asker) {
    const PartitionLog& log = LogOf(asker);
    const auto budget =
        log.placement.leader ? probes_left_.find(*log.placement.leader) : probes_left_.end();
    if (budget == probes_left_.end()) return true;
    const auto request = asker.tracker->NextRequest(log, *asker.context, peeks_left_ > 0);
    if (!request || (request->kind == Kind::kFirstAtTime && budget->second == 0)) return true;

    auto& place = places[&log].at(std::to_underlying(request->kind));
    if (!place) {
      place = static_cast<std::int32_t>(plan.size());
      plan.push_back({.request = *request, .asker = asker});
    }
    Planned& planned = plan[*place];
    if (request->kind == Kind::kNextReadable) {
      if (request->offset == planned.request.offset) planned.peekers.push_back(asker);
    } else if (request->urgency > planned.request.urgency) {
      planned.request = *request;
    }
    return false;
  });
  return plan;
}

Questions ProbePlanner::Ask() {
  Questions questions;
  if (!std::exchange(retentions_asked_, true)) AskRetentions(questions);
  asked_ = GatherRequests();
  // A peek is far slower than a look-up and would hold up each of the many rounds, so peeks go
  // last.
  const auto is_peek = [](const Planned& planned) {
    return planned.request.kind == Kind::kNextReadable;
  };
  if (!std::ranges::all_of(asked_, is_peek)) std::erase_if(asked_, is_peek);
  std::ranges::stable_sort(asked_, std::greater(),
                           [](const Planned& planned) { return planned.request.urgency; });
  questions.partitions.reserve(asked_.size());
  std::erase_if(asked_, [&](const Planned& planned) {
    const auto& [kind, offset, time, urgency] = planned.request;
    PartitionLog& log = LogOf(planned.asker);
    if (kind == Kind::kStableOffset) {
      log.stable_asked = precision_.now.steady;
    } else if (kind == Kind::kProducer) {
      log.producer_due =
          precision_.now.steady + (kPollsBetweenProducerChecks * precision_.interval);
    } else if (kind == Kind::kSize) {
      log.size_due = precision_.now.steady + (kPollsBetweenSizeChecks * precision_.interval);
    } else {
      std::size_t& left =
          kind == Kind::kNextReadable ? peeks_left_ : probes_left_[*log.placement.leader];
      if (left == 0) return true;
      --left;
    }
    questions.partitions.push_back({.kind = kind,
                                    .topic = planned.asker.topic->Name(),
                                    .partition = planned.asker.tracker->partition,
                                    .leader = *log.placement.leader,
                                    .time = precision_.now.ToWall(time),
                                    .from = offset});
    if (kind == Kind::kFirstAtTime) {
      SearchMark& mark = questions.partitions.back().mark;
      mark = log.timeline.Mark(offset, time);
      mark.topic_life = planned.asker.topic->Life();
    }
    return false;
  });
  return questions;
}

void ProbePlanner::AskRetentions(Questions& questions) {
  for (auto& [name, topic] : topics_) {
    if (!topic.has_backlog || precision_.now.steady < topic.retention_due) continue;
    topic.retention_due =
        precision_.now.steady + (kPollsBetweenFailedRetentionChecks * precision_.interval);
    questions.retentions.push_back({.topic = name});
  }
}

void ProbePlanner::Learn(const Questions& questions) {
  const Moment now = precision_.now;
  for (const auto& [name, answer] : questions.retentions) {
    if (!answer) continue;
    TopicLog& topic = topics_.at(name);
    topic.retention = answer;
    topic.retention_due = now.steady + (kPollsBetweenRetentionChecks * precision_.interval);
  }

  std::unordered_set<const PartitionLog*> silent;
  for (std::size_t i = 0; i < asked_.size(); ++i) {
    const Question& question = questions.partitions.at(i);
    PartitionLog& log = LogOf(asked_[i].asker);
    if (question.kind == Kind::kNextReadable) {
      for (const PendingProbe& asker : asked_[i].peekers)
        asker.tracker->LearnNextReadable(question, *asker.context);
    } else if (question.kind == Kind::kProducer) {
      LearnProducer(question, log);
    } else if (question.kind == Kind::kSize) {
      if (question.answered) LearnSize(question.bytes, log);
    } else if (!question.answered) {
      silent.insert(&log);
    } else if (question.kind == Kind::kFirstAtTime) {
      LearnLookUp(question, topics_, precision_);
    } else if (question.offset) {
      LearnStableOffset(*question.offset, log, precision_);
    }
  }
  asked_ = std::vector<Planned>();
  std::erase_if(pending_,
                [&](const PendingProbe& asker) { return silent.contains(&LogOf(asker)); });
}

}  // namespace lagwatch::lag
