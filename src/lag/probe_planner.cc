#include "lag/probe_planner.h"

#include <algorithm>
#include <array>
#include <cassert>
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

// Questions take memory until they are answered, so a long plan is asked in several rounds.
constexpr std::size_t kQuestionsPerRound = 2000;

void LearnSize(std::int64_t bytes, PartitionLog& log) {
  const OffsetCount held = *log.end - *log.start;
  if (held > 0)
    log.size.Change().bytes_per_offset = static_cast<float>(bytes) / static_cast<float>(held);
}

void LearnProducer(const Question& question, PartitionLog& log) {
  if (!question.producer_id || question.from != log.stable || !log.held) return;
  HeldBack& held = log.held.Change();
  held.producer = {*question.producer_id, question.transactional_id.ToString()};
  if (!question.transactional_id.empty()) held.producer_due = Instant::max();
}

void LearnStableOffset(Offset stable, PartitionLog& log, const Precision& precision) {
  const Instant now = precision.now.steady;
  const bool is_held = stable < log.end;
  if (log.stable != stable || !is_held) log.held.Reset();
  log.stable = stable;
  if (!is_held) return;
  if (!log.held) log.held.Change().since = now;
  log.held.Change().until = now + (precision.interval * 5 / 2);
}

}  // namespace

void LearnLookUp(const Question& question, TopicLogs& topics, const Precision& precision) {
  const auto topic = topics.find(question.topic);
  if (topic == topics.end() || topic->second.Life() != question.mark.topic_life) return;
  PartitionLog* log = topic->second.Partition(question.partition);
  if (log == nullptr) return;
  // Convert the stamp by the clocks as they were when the question was asked: the wall clock may
  // have been set since.
  const Moment clocks{.steady = question.mark.time, .wall = question.time};
  const auto stamp = question.timestamp.transform([&](WallTime time) {
    // Clamped, because a producer can stamp a record with the largest time there is.
    return clocks.ToSteady(std::min(time, precision.now.wall + std::chrono::days(365)));
  });
  log->timeline.LearnMarked(question.from, question.mark, question.offset, stamp, precision);
}

ProbePlanner::ProbePlanner(PendingProbeList pending, TopicLogs& topics, const Precision& precision,
                           const std::vector<Broker>& brokers, std::size_t probes_per_broker)
    : pending_(std::move(pending)), topics_(topics), precision_(precision) {
  for (const Broker& broker : brokers) {
    if (broker.up != false) probes_left_[broker.id] = probes_per_broker;
  }
}

// The most urgent request of each kind for each partition. Trackers with none left are let go.
std::deque<ProbePlanner::Planned> ProbePlanner::GatherRequests() {
  std::deque<Planned> plan;
  std::unordered_map<const PartitionLog*, std::array<Maybe<std::int32_t>, kKinds>> places;
  const auto gather = [&](const Asker& asker) {
    const PartitionLog& log = asker.Log();
    const auto budget =
        log.placement.leader ? probes_left_.find(*log.placement.leader) : probes_left_.end();
    if (budget == probes_left_.end()) return false;
    const auto request = RequestOf(asker);
    if (!request || (request->kind == Kind::kFirstAtTime && budget->second == 0)) return false;

    auto& place = places[&log].at(std::to_underlying(request->kind));
    if (!place) {
      place = static_cast<std::int32_t>(plan.size());
      plan.push_back({.request = *request, .asker = asker});
    }
    Planned& planned = plan[*place];
    if (request->kind == Kind::kNextReadable) {
      if (request->offset == planned.request.offset) planned.sharers.Change().push_back(asker);
    } else if (request->urgency > planned.request.urgency) {
      planned.request = *request;
      planned.asker = asker;
    }
    return true;
  };
  std::erase_if(pending_, [](const PendingProbes& of_topic) { return of_topic.trackers.empty(); });
  for (PendingProbes& of_topic : pending_) {
    std::erase_if(of_topic.trackers,
                  [&](PendingProbes::Tracker tracker) { return !gather({&of_topic, tracker}); });
  }
  if (plan.empty()) pending_ = PendingProbeList();
  return plan;
}

Questions ProbePlanner::Ask() {
  asked_.clear();
  Questions questions;
  if (!retentions_asked_) AskRetentions(questions);
  retentions_asked_ = true;

  AskFromPlan(questions);
  if (questions.partitions.empty()) {
    MakePlan();
    AskFromPlan(questions);
  }
  return questions;
}

void ProbePlanner::MakePlan() {
  assert(plan_.empty());
  plan_ = GatherRequests();
  // A fetch is far slower than a look-up by time and would hold up each of the many rounds, so
  // fetches go last.
  const auto is_fetch = [](const Planned& planned) {
    return planned.request.kind == Kind::kNextReadable;
  };
  if (!std::ranges::all_of(plan_, is_fetch)) std::erase_if(plan_, is_fetch);
  std::ranges::stable_sort(plan_, std::greater(),
                           [](const Planned& planned) { return planned.request.urgency; });
}

void ProbePlanner::AskFromPlan(Questions& questions) {
  questions.partitions.reserve(std::min(kQuestionsPerRound, plan_.size()));
  for (; !plan_.empty() && asked_.size() < kQuestionsPerRound; plan_.pop_front()) {
    Planned& planned = plan_.front();
    if (planned.request.kind == Kind::kFirstAtTime) {
      // An answer that has come since the planning may have changed which time is wanted.
      const std::optional<ProbeRequest> request = RequestOf(planned.asker);
      if (!request || request->kind != Kind::kFirstAtTime) continue;
      planned.request = *request;
    }
    if (!Spend(planned)) continue;
    questions.partitions.push_back(MakeQuestion(planned));
    asked_.push_back(std::move(planned));
  }
}

std::optional<ProbeRequest> ProbePlanner::RequestOf(const Asker& asker) const {
  return asker.of_topic->progress->NextRequest(asker.tracker.index, asker.Log(),
                                               asker.of_topic->context, fetches_left_ > 0);
}

bool ProbePlanner::Spend(const Planned& planned) {
  const Kind kind = planned.request.kind;
  const Instant now = precision_.now.steady;
  PartitionLog& log = planned.asker.Log();
  if (kind == Kind::kStableOffset) {
    log.stable_asked = now;
  } else if (kind == Kind::kProducer) {
    log.held.Change().producer_due = now + (kPollsBetweenProducerChecks * precision_.interval);
  } else if (kind == Kind::kSize) {
    log.size.Change().due = now + (kPollsBetweenSizeChecks * precision_.interval);
  } else {
    std::size_t& left =
        kind == Kind::kNextReadable ? fetches_left_ : probes_left_[*log.placement.leader];
    if (left == 0) return false;
    --left;
  }
  return true;
}

Question ProbePlanner::MakeQuestion(const Planned& planned) const {
  const ProbeRequest& request = planned.request;
  const TopicLog& topic = *planned.asker.of_topic->topic;
  const PartitionLog& log = planned.asker.Log();
  Question question{.kind = request.kind,
                    .topic = topic.Name(),
                    .partition = planned.asker.tracker.partition,
                    .leader = *log.placement.leader,
                    .time = precision_.now.ToWall(request.time),
                    .from = request.offset};
  if (request.kind == Kind::kFirstAtTime) {
    question.mark = log.timeline.Mark(request.offset, request.time);
    question.mark.topic_life = topic.Life();
  }
  return question;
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
  assert(questions.partitions.size() >= asked_.size());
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
    PartitionLog& log = asked_[i].asker.Log();
    if (question.kind == Kind::kNextReadable) {
      for (const Asker& asker : *asked_[i].sharers)
        asker.of_topic->progress->LearnNextReadable(asker.tracker.index, question,
                                                    asker.of_topic->context);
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
  if (silent.empty()) return;
  for (PendingProbes& of_topic : pending_) {
    std::erase_if(of_topic.trackers, [&](PendingProbes::Tracker tracker) {
      return silent.contains(of_topic.topic->Partition(tracker.partition));
    });
  }
}

}  // namespace lagwatch::lag
