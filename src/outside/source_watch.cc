#include "outside/source_watch.h"

#include <algorithm>
#include <format>
#include <system_error>
#include <thread>
#include <utility>

#include "log/log.h"
#include "model/background.h"

namespace lagwatch::outside {
namespace {

// Members and owners are not read at one instant, and each consumer takes its share in its own
// time. So a change counts as a rebalance in progress until it has been read twice.
void UpdateMembers(std::shared_ptr<const Membership>& known, Membership read) {
  if (known && !read.members.empty() && read.members != known->members)
    read.state = GroupState::kRebalancing;
  if (!known || *known != read) known = std::make_shared<const Membership>(std::move(read));
}

const TopicSample* Find(std::span<const TopicSample> topics, std::string_view name) {
  const auto topic = std::ranges::lower_bound(topics, name, {}, &TopicSample::name);
  return topic != topics.end() && topic->name == name ? &*topic : nullptr;
}

// Whether it reads topics that would be watched, and the cluster has none of them.
bool ReadsElsewhere(const Commits& commits, const config::Filter& watched,
                    std::span<const TopicSample> topics) {
  return std::ranges::any_of(commits,
                             [&](const auto& read) { return watched.Allows(read.topic); }) &&
         std::ranges::none_of(
             commits, [&](const auto& read) { return Find(topics, read.topic) != nullptr; });
}

bool Passed(const auto& starts, const InternedString& topic, const Commit& commit) {
  const auto found = starts.find(topic);
  return found != starts.end() && std::cmp_less(commit.partition, found->second.size()) &&
         commit.offset < found->second[commit.partition];
}

// Whether a log start has passed a commit only since it was read. The consumer may have moved on
// in the meantime, so that is no proof of lost records.
bool Overtaken(const Commits& commits, const auto& then, const auto& now) {
  return std::ranges::any_of(commits, [&](const TopicCommits& topic) {
    return std::ranges::any_of(topic.commits, [&](const Commit& commit) {
      return Passed(now, topic.topic, commit) && !Passed(then, topic.topic, commit);
    });
  });
}

}  // namespace

SourceWatch::SourceWatch(Source source, Reporting reporting)
    : source_(std::make_shared<const Source>(std::move(source))),
      reporting_(std::move(reporting)) {}

SourceWatch::~SourceWatch() {
  // Closing a connection can block too.
  DestroyInBackground(std::move(source_));
}

void SourceWatch::BeginPoll(Request request, Duration max_wait) {
  request_ = std::move(request);
  max_wait_ = max_wait;
  answered_ = false;
  failures_.clear();
  if (source_->group) groups_.try_emplace(*source_->group);
  for (auto& [name, group] : groups_) group.fresh = false;
  late_ = pending_.valid() && pending_.wait_until(Instant{}) == std::future_status::ready;
  if (late_) {
    starts_of_late_ = std::move(starts_of_pending_).value_or(Starts{});
    Take(pending_.get());
  } else if (pending_.valid() && SteadyNow() - asked_ > request_.timeout) {
    Report(Problem::NoAnswer(request_.timeout), source_->group.value_or(""), reported_);
  }
  std::erase_if(groups_, [&](const auto& group) { return !request_.wants(group.first); });
}

void SourceWatch::Ask() {
  if (pending_.valid() || (source_->group && groups_.empty())) return;
  // If this poll already has an answer, some log starts were read after it. So it now counts as
  // late.
  if (!late_) starts_of_late_.clear();
  late_ = true;
  starts_of_pending_.reset();
  asked_ = SteadyNow();
  std::packaged_task<Answer()> read([source = source_, request = request_, asked = asked_] {
    return Answer{source->read(request), asked, SteadyNow() - asked};
  });
  pending_ = read.get_future();
  try {
    std::thread(std::move(read)).detach();
  } catch (const std::system_error&) {
    pending_ = {};
    late_ = false;
    Take({Fail(Problem::Kind::kNoAnswer, "lagwatch cannot start a thread to read it"), asked_});
  }
}

void SourceWatch::Await() {
  if (!answers_in_time_ || !pending_.valid()) return;
  answers_in_time_ = pending_.wait_until(asked_ + max_wait_) == std::future_status::ready;
  if (!answers_in_time_) return;
  late_ = false;
  Take(pending_.get());
}

void SourceWatch::Take(Answer answer) {
  answered_ = true;
  answer_asked_ = answer.asked;
  failures_.clear();
  // The margin keeps a source that is about as slow as the limit from missing every other poll.
  answers_in_time_ = answer.took <= max_wait_ / 2 || (answers_in_time_ && answer.took <= max_wait_);
  for (auto& [name, group] : groups_) group.fresh = false;
  // What a read found before it hung is too old to use.
  if (answer.took > request_.timeout)
    answer.groups = std::unexpected(Problem::NoAnswer(request_.timeout));
  if (!answer.groups) {
    Report(answer.groups.error(), source_->group.value_or(""), reported_);
    return;
  }

  std::map<std::string, Known> earlier = std::exchange(groups_, {});
  for (auto& [name, position] : *answer.groups) {
    Known& group = groups_[name];
    group = std::move(earlier[name]);
    if (!position) {
      Report(position.error(), name, group.reported);
      continue;
    }
    if (!group.commits || *group.commits != position->commits)
      group.commits = std::make_shared<const Commits>(std::move(position->commits));
    UpdateMembers(group.membership, std::move(position->membership));
    group.fresh = true;
    group.reported.reset();
  }
  if (reported_ || !announced_) {
    reported_.reset();
    announced_ = true;
    log::Info("reading offsets outside Kafka", {{"cluster", reporting_.cluster},
                                                {"source", std::string(source_->protocol)},
                                                {"at", source_->place},
                                                {"groups", std::to_string(groups_.size())}});
  }
}

// Logs a lasting problem once, though its text may name another file each time.
void SourceWatch::Report(const Problem& problem, const std::string& group,
                         std::optional<Problem::Kind>& reported) {
  reporting_.count(std::string(source_->protocol), std::string(problem.Name()));
  Note(problem.text, group);
  if (reported == problem.kind) return;
  reported = problem.kind;
  log::Warn("offsets outside Kafka cannot be read", {{"cluster", reporting_.cluster},
                                                     {"source", std::string(source_->protocol)},
                                                     {"at", source_->place},
                                                     {"group", group},
                                                     {"cause", problem.text}});
}

void SourceWatch::Note(const std::string& cause, const std::string& group) {
  const std::string subject = group.empty() ? "offsets" : "offsets of " + group;
  failures_.push_back(
      {std::format("{} {} at {}: {}", source_->protocol, subject, source_->place, cause),
       group.empty()});
}

SourceWatch::Starts SourceWatch::StartsIn(std::span<const TopicSample> topics) const {
  Starts starts;
  for (const auto& [name, group] : groups_) {
    if (!group.commits) continue;
    for (const TopicCommits& read : *group.commits) {
      const TopicSample* topic = Find(topics, read.topic);
      if (topic == nullptr || starts.contains(read.topic)) continue;
      std::ranges::transform(topic->partitions, std::back_inserter(starts[read.topic]),
                             &PartitionSample::start);
    }
  }
  return starts;
}

std::vector<Candidate> SourceWatch::Conclude(const config::Filter& watched,
                                             std::span<const TopicSample> topics) {
  const Starts starts = late_ || pending_.valid() ? StartsIn(topics) : Starts{};
  if (pending_.valid() && !starts_of_pending_) starts_of_pending_ = starts;

  if (pending_.valid() && !answered_ && failures_.empty())
    Note(Problem::NoAnswer(max_wait_).text, source_->group.value_or(""));

  std::vector<Candidate> candidates;
  for (const auto& [name, group] : groups_) {
    Candidate& out = candidates.emplace_back(
        GroupSample{.name = name, .protocol = std::string(source_->protocol)}, group.commits.get(),
        source_->group || (group.membership && !group.membership->members.empty()));
    if (!group.fresh) continue;
    out.group.membership = group.membership;
    out.group.state = group.membership->state;
    out.group.commits_read = answer_asked_;
    if (source_->group && ReadsElsewhere(*group.commits, watched, topics)) {
      const std::string cause = "it reads no topic that is visible in this cluster; its first is " +
                                group.commits->front().topic.ToString();
      Report({Problem::Kind::kUnreadable, cause}, name, reported_elsewhere_);
      continue;
    }
    reported_elsewhere_.reset();
    if (!late_ || !Overtaken(*group.commits, starts_of_late_, starts))
      out.group.commits = group.commits;
  }
  return candidates;
}

}  // namespace lagwatch::outside
