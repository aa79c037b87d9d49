#include "lag/group_history.h"

#include <algorithm>

#include "lag/saturate.h"
#include "lag/status.h"

namespace lagwatch::lag {
namespace {

bool SamePartitions(const Commits& a, const Commits& b) {
  return std::ranges::equal(a, b, [](const TopicCommits& x, const TopicCommits& y) {
    return x.topic == y.topic &&
           std::ranges::equal(x.commits, y.commits, {}, &Commit::partition, &Commit::partition);
  });
}

bool HasSettledAssignments(const Membership* membership) {
  return membership != nullptr && membership->assigns_partitions &&
         (membership->state == GroupState::kStable || membership->state == GroupState::kEmpty);
}

std::span<const Commit> CommitsOn(const Commits* commits, const std::string& topic) {
  if (commits == nullptr) return {};
  const auto found = std::ranges::lower_bound(*commits, topic, {}, &TopicCommits::topic);
  return found != commits->end() && found->topic == topic ? found->commits
                                                          : std::span<const Commit>();
}

}  // namespace

void GroupHistory::Configure(const std::string& name, const config::Cluster& settings) {
  thresholds_ = settings.thresholds;
  ignored_topics_.reset();
  seated_ = false;
  Labels labels;
  for (const config::GroupRule& rule : settings.group_rules) {
    if (!rule.match.Matches(name)) continue;
    thresholds_.stall_after = rule.stall_after.value_or(thresholds_.stall_after);
    if (rule.behind_after) thresholds_.behind_after = rule.behind_after;
    if (rule.ignore_topics) ignored_topics_ = rule.ignore_topics;
    for (const auto& [key, value] : rule.labels) labels[key] = value;
  }
  labels_ = labels.empty() ? nullptr : std::make_shared<const Labels>(std::move(labels));
}

void GroupHistory::Absorb(const GroupSample& sample, const Surroundings& surroundings) {
  if (sample.commits && sample.commits != commits_) {
    seated_ = seated_ && commits_ && SamePartitions(*commits_, *sample.commits);
    commits_ = sample.commits;
  }
  if (sample.commits) commits_read_ = sample.commits_read;
  if (sample.membership) membership_read_ = surroundings.times.began;
  if (sample.membership != membership_ &&
      (sample.membership || membership_read_ < surroundings.times.oldest_shown)) {
    membership_ = sample.membership;
    seated_ = false;
    // In mid-rebalance every member looks idle, so the last settled count stands.
    if (HasSettledAssignments(membership_.get())) {
      idle_members_ = static_cast<std::int32_t>(std::ranges::count_if(
          membership_->members, [](const Member& member) { return member.assignments.empty(); }));
    } else if (!membership_) {
      idle_members_ = std::nullopt;
    }
  }
  if (!std::exchange(seated_, true)) Reseat(surroundings.settings.scope.unowned_offsets);
}

void GroupHistory::Reseat(bool unowned_offsets) {
  std::map<std::string_view, std::vector<Seat>> seats;
  for (std::int32_t index = 0; membership_ && std::cmp_less(index, membership_->members.size());
       ++index) {
    for (const Assignment& owned : membership_->members[index].assignments) {
      auto& of_topic = seats[owned.topic];
      for (const PartitionId partition : owned.partitions) of_topic.push_back({partition, index});
    }
  }
  // A group that owns nothing keeps its commits, as in kafka_exporter: a dead consumer must show.
  if (commits_ && (unowned_offsets || seats.empty() || !HasSettledAssignments(membership_.get()))) {
    for (const TopicCommits& topic : *commits_) {
      auto& of_topic = seats[topic.topic];
      for (const Commit& commit : topic.commits) of_topic.push_back({commit.partition});
    }
  }
  std::erase_if(topics_, [&](const auto& topic) { return !seats.contains(topic.first); });
  for (auto& [topic, of_topic] : seats) {
    // Owned seats come first, so they are the ones that stay.
    std::ranges::stable_sort(of_topic, {}, &Seat::partition);
    const auto repeats = std::ranges::unique(of_topic, {}, &Seat::partition);
    topics_[std::string(topic)].Reseat({of_topic.begin(), repeats.begin()});
  }
}

GroupReport GroupHistory::Update(const GroupSample& sample,
                                 std::span<const EpochEvent* const> events,
                                 const Surroundings& surroundings) {
  Absorb(sample, surroundings);
  const bool commits_shown = commits_read_ >= surroundings.times.oldest_shown;
  const bool commits_fresh = sample.commits != nullptr && commits_shown;
  const Instant read = sample.commits ? sample.commits_read : surroundings.times.began;
  const Moment now{.steady = read, .wall = surroundings.precision.now.ToWall(read)};
  GroupReport report{.name = sample.name,
                     .protocol = sample.protocol,
                     .labels = labels_,
                     .state = sample.state,
                     .membership = membership_};
  rebalances_.Update(sample, events, surroundings.rebalance_source, now, report);
  if (report.member_counters) report.idle_members = idle_members_;

  const bool has_members =
      membership_ ? !membership_->members.empty() : sample.state != GroupState::kEmpty;
  TopicProgress::Input input{
      .circumstances = {.precision = &surroundings.precision,
                        .commits_read = read,
                        .oldest_shown = surroundings.times.oldest_shown,
                        .commits_fresh = commits_fresh,
                        .commits_shown = commits_shown,
                        .seen_alive = has_members || last_progress_},
      .stall_after = thresholds_.stall_after,
      .group_rhythm = rhythm_.Usual(),
      .ownership_known = has_members && HasSettledAssignments(membership_.get())};
  std::vector<TopicFacts> facts;
  bool rewound = false;
  std::optional<Duration> ended_wait;
  report.topics.reserve(topics_.size());  // The facts point into it.
  for (auto& [name, progress] : topics_) {
    // A topic that was deleted, filtered out or hidden has no lag, whatever still names it.
    const auto topic = surroundings.topics.find(name);
    if (topic == surroundings.topics.end()) continue;
    input.commits = CommitsOn(commits_.get(), name);
    TopicLag& lag = report.topics.emplace_back();
    const auto outcome = progress.Update(*topic->second, input, lag, surroundings.doubts);
    if (outcome.moved) ended_wait = std::max(ended_wait.value_or(Duration(0)), outcome.ended_wait);
    rewound |= outcome.rewound;
    lag.ignored = ignored_topics_ && ignored_topics_->Matches(name);
    if (!lag.ignored) facts.push_back(outcome.facts);
    if (lag.lag_sum) report.lag_sum = SaturatingSum(report.lag_sum.Or(0), *lag.lag_sum);
    report.lag_max = std::max(report.lag_max, lag.lag_max);
    report.seconds = std::max(report.seconds, lag.seconds);
  }
  if (ended_wait) {
    last_progress_ = now.steady;
    rhythm_.Note(*ended_wait);
  }
  report.rewinds = rewinds_ += rewound ? 1 : 0;

  Verdict verdict = Judge(
      {.report = &report,
       .thresholds = thresholds_,
       .commits_fresh = commits_fresh,
       .since_progress = last_progress_.transform([&](Instant time) { return now.steady - time; }),
       .rebalancing_for = rebalances_.RebalancingFor(),
       .topics = facts});
  report.status = verdict.status;
  report.reason = std::move(verdict.reason);
  return report;
}

}  // namespace lagwatch::lag
