#include "simulation.h"

#include <algorithm>
#include <stdexcept>

namespace lagwatch::lag {
namespace {

GroupSample SampleOf(const std::string& name, const SimulatedGroup& group,
                     const std::map<std::string, SimulatedTopic>& topics) {
  GroupSample sample{.name = name, .protocol = group.protocol};
  if (!group.reachable) return sample;
  Commits commits;
  for (const auto& [topic, offsets] : group.commits) {
    std::vector<Commit> rows;
    for (const auto& [id, offset] : offsets) {
      Commit& commit = rows.emplace_back(id, Offset{offset});
      if (group.protocol == kShareProtocol)
        commit.share_lag = topics.at(topic).partitions.at(id).end - offset;
    }
    commits.push_back({topic, PackedRows<Commit>(rows)});
  }
  sample.commits = std::make_shared<const Commits>(std::move(commits));
  if (group.membership) {
    sample.membership = std::make_shared<const Membership>(*group.membership);
    sample.state = group.membership->state;
  }
  return sample;
}

}  // namespace

void Log::Write(std::int64_t count, Kind kind) {
  const WallTime stamped = stamp ? stamp(now_->wall) : now_->wall;
  if (count <= 0) return;
  const WallTime latest = runs_.empty() ? stamped : std::max(stamped, runs_.back().latest_stamp);
  runs_.push_back({end, end + count, kind, now_->steady, stamped, latest});
  end += count;
}

void Log::WriteTransaction(std::int64_t count, Kind kind) {
  Write(count, kind);
  Write(1, Kind::kMarker);
}

void Log::SplitAt(std::int64_t offset) {
  const auto run = std::ranges::upper_bound(runs_, offset, {}, &Run::to);
  if (run == runs_.end() || run->from >= offset) return;
  Run head = *run;
  head.to = run->from = offset;
  runs_.insert(run, head);
}

void Log::Remove(std::int64_t from, std::int64_t to) {
  SplitAt(from);
  SplitAt(to);
  runs_.erase(std::ranges::lower_bound(runs_, from, {}, &Run::from),
              std::ranges::lower_bound(runs_, to, {}, &Run::from));
  WallTime latest = WallTime::min();
  for (Run& run : runs_) run.latest_stamp = latest = std::max(latest, run.stamp);
}

void Log::DeleteBefore(std::int64_t offset) { Remove(0, start = offset); }

void Log::Compact(std::int64_t from, std::int64_t to) { Remove(from, to); }

void Log::Truncate(std::int64_t offset) {
  const std::int64_t old_end = end;
  end = offset;
  Remove(offset, old_end);
}

const Log::Run* Log::NextReadable(std::int64_t offset) const {
  auto run = std::ranges::upper_bound(runs_, offset, {}, &Run::to);
  while (run != runs_.end() && run->kind != Kind::kData) ++run;
  if (run == runs_.end()) return nullptr;
  return std::max(offset, run->from) < open_from.value_or(end) ? &*run : nullptr;
}

double Log::Wait(std::int64_t offset) const {
  const Run* run = NextReadable(offset);
  return run != nullptr ? Seconds(now_->steady - run->arrived) : 0;
}

std::int64_t Log::OffsetAged(Duration age) const {
  const auto run = std::ranges::upper_bound(runs_, now_->steady - age, {}, &Run::arrived);
  return run == runs_.end() ? end : run->from;
}

void Log::Answer(Question& question) const {
  question.answered = true;
  if (question.kind == Question::Kind::kStableOffset) {
    question.offset = Offset{open_from.value_or(end)};
  } else if (question.kind == Question::Kind::kProducer) {
    question.producer_id = 1000 + std::to_underlying(question.from);
    question.transactional_id = "checkout-1";
  } else if (question.kind == Question::Kind::kNextReadable) {
    const Run* run = NextReadable(std::to_underlying(question.from));
    if (run != nullptr) question.offset = std::max(question.from, Offset{run->from});
    question.searched_to = Offset{open_from.value_or(end)};
  } else if (const auto run =
                 std::ranges::lower_bound(runs_, question.time, {}, &Run::latest_stamp);
             run != runs_.end()) {
    question.offset = Offset{run->from};
    question.timestamp = run->stamp;
  }
}

Flagged FlagsOf(const TopicLag& lag) {
  Flagged flagged;
  for (std::size_t flag = 0; flag < kFlagCount; ++flag) {
    if (lag.flagged[flag] > 0) flagged[Name(static_cast<Flag>(flag))] = lag.flagged[flag];
  }
  return flagged;
}

Member Owning(const std::string& id, std::vector<PartitionId> partitions) {
  Member member{.id = id};
  if (!partitions.empty()) member.assignments.push_back({kTopic, std::move(partitions)});
  return member;
}

Simulation::Simulation()
    : now{.steady = Instant(24h), .wall = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1)} {}

SimulatedTopic& Simulation::Topic(const std::string& name) {
  return topics.try_emplace(name, ++topic_ids_).first->second;
}

Log& Simulation::Partition(PartitionId id, const std::string& topic) {
  auto& partitions = Topic(topic).partitions;
  for (auto next = static_cast<PartitionId>(partitions.size()); next <= id; ++next)
    partitions.try_emplace(next, now);
  return partitions.at(id);
}

std::int64_t& Simulation::Commit(PartitionId id, const std::string& topic,
                                 const std::string& group) {
  return Group(group).commits[topic][id];
}

void Simulation::SetMembers(std::vector<Member> members, GroupState state) {
  if (members.empty()) state = GroupState::kEmpty;
  Group().membership = Membership{.state = state, .members = std::move(members)};
  Sort(*Group().membership);
}

void Simulation::Pass(Duration duration, const Step& step, Duration tick) {
  if (!step) tick = duration;
  for (const Instant until = now.steady + duration; now.steady < until;) {
    now = {now.steady + tick, now.wall + tick};
    if (step) step();
  }
}

bool Simulation::Every(Duration period) const {
  return now.steady.time_since_epoch() % period < 1s;
}

Sample Simulation::Take() {
  Sample sample{.taken = now,
                .answered = true,
                .rebalance_source = source,
                .epoch_events = std::exchange(events, {})};
  for (const BrokerId id : {BrokerId{1}, BrokerId{2}})
    sample.brokers.push_back({.id = id, .up = !down.contains(id)});
  for (const auto& [name, topic] : topics) {
    sample.topics.push_back({.name = name, .id = {1, topic.id}});
    for (const auto& [id, log] : topic.partitions) {
      PartitionSample& partition = sample.topics.back().partitions.emplace_back();
      partition = {
          .placement = {.leader = log.leader}, .asked = now.steady, .answered = now.steady};
      if (!log.reachable) continue;
      partition.start = Offset{log.start};
      partition.end = Offset{log.end};
    }
  }
  const bool was_following = std::exchange(following_, source == RebalanceSource::kLog);
  for (const auto& [name, group] : groups) {
    sample.groups.push_back(SampleOf(name, group, topics));
    sample.groups.back().commits_read = now.steady;
    sample.groups.back().followed = was_following && following_;
  }
  return sample;
}

void Simulation::Answer(Questions& questions) {
  for (RetentionQuestion& question : questions.retentions) {
    if (may_read) question.answer = topics.at(question.topic).retention;
  }
  std::set<std::tuple<std::string, PartitionId, Question::Kind>> seen;
  std::map<BrokerId, SlowRequest> sent;
  for (Question& question : questions.partitions) {
    if (!seen.emplace(question.topic, question.partition, question.kind).second)
      throw std::logic_error("Kafka refuses a request that names a partition twice");
    const Log& log = topics.at(question.topic.ToString()).partitions.at(question.partition);
    const bool is_fetch = question.kind == Question::Kind::kNextReadable;
    const bool needs_read = is_fetch || question.kind == Question::Kind::kProducer;
    if (is_fetch && log.open_from && question.from >= Offset{*log.open_from})
      throw std::logic_error("this read would wait for the open transaction");
    probes += question.kind == Question::Kind::kFirstAtTime ? 1 : 0;
    fetches += is_fetch ? 1 : 0;
    if (question.kind == Question::Kind::kSize) {
      question.answered = may_see_sizes;
      question.bytes = log.Bytes();
    } else if (polls_late && question.kind == Question::Kind::kFirstAtTime) {
      SlowRequest& request = sent[question.leader];
      request.polls_left = polls_late();
      log.Answer(request.questions.emplace_back(question));
    } else if ((may_read || !needs_read) && !(loses_answer && loses_answer())) {
      log.Answer(question);
    }
    asked.push_back(question);
  }
  slow_requests_.merge(sent);  // Leaves out the brokers that are busy.
}

void Simulation::DeliverLateAnswers() {
  for (auto& [broker, request] : slow_requests_) {
    --request.polls_left;
    if (request.polls_left > 0) continue;
    for (const Question& question : request.questions) calculator.LearnLate(question);
  }
  std::erase_if(slow_requests_, [](const auto& entry) { return entry.second.polls_left <= 0; });
}

void Simulation::PollNow() {
  Sample sample = Take();
  if (edit_sample) edit_sample(sample);
  report = calculator.Fold(sample, settings);
  DeliverLateAnswers();
  for (const GroupReport& group : report.groups) statuses.insert(group.status);
  if (after_each_poll) after_each_poll();
  asked.clear();
  rounds = 0;
  for (Questions questions; !(questions = calculator.Ask()).empty(); ++rounds) {
    Answer(questions);
    calculator.Learn(questions);
  }
}

void Simulation::Poll(int count, const Step& each_second) {
  for (; count > 0; --count) {
    Pass(settings.poll.interval, each_second);
    PollNow();
  }
}

void Simulation::Run(Duration duration, const Step& each_second) {
  Poll(static_cast<int>(duration / settings.poll.interval), each_second);
}

Duration Simulation::RunUntil(Status status, const Step& each_second) {
  const Instant began = now.steady;
  do {
    Poll(1, each_second);
  } while (Reported().status != status && now.steady - began < 1h);
  return now.steady - began;
}

const GroupReport& Simulation::Reported(const std::string& group) const {
  return report.groups.at(std::ranges::find(report.groups, group, &GroupReport::name) -
                          report.groups.begin());
}

const TopicLag& Simulation::Lag(const std::string& topic, const std::string& group) const {
  const auto& lags = Reported(group).topics;
  return lags.at(std::ranges::find(lags, topic, &TopicLag::topic) - lags.begin());
}

}  // namespace lagwatch::lag
