#include "lag/group_history.h"

#include <algorithm>
#include <cassert>
#include <chrono>
#include <map>

namespace lagwatch::lag {
namespace {

// For a group without a behind-after of its own.
constexpr Duration kUsualLateAfter = std::chrono::minutes(15);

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

bool Matches(const std::optional<config::Pattern>& pattern, std::string_view topic) {
  return pattern && pattern->Matches(topic);
}

}  // namespace

void GroupHistory::Configure(std::shared_ptr<const GroupSettings> settings) {
  settings_ = std::move(settings);
  rows_built_ = false;
}

void GroupHistory::StoreSample(const GroupSample& sample, const FoldContext& context) {
  // A share group that takes another group's name has none of its progress, and the reverse.
  if ((protocol_ == kShareProtocol) != (sample.protocol == kShareProtocol)) {
    topics_.clear();
    rows_built_ = false;
  }
  if (sample.commits && sample.commits != commits_) {
    rows_built_ = rows_built_ && commits_ && SamePartitions(*commits_, *sample.commits);
    commits_ = sample.commits;
  }
  if (sample.commits) commits_read_ = sample.commits_read;
  if (sample.membership) membership_read_ = context.times.began;
  if (sample.membership != membership_ &&
      (sample.membership || membership_read_ < context.times.oldest_shown)) {
    membership_ = sample.membership;
    rows_built_ = false;
    // In mid-rebalance every member looks idle, so the last settled count stands.
    if (HasSettledAssignments(membership_.get())) {
      idle_members_ = static_cast<std::int32_t>(std::ranges::count_if(
          membership_->members, [](const Member& member) { return member.assignments.empty(); }));
    } else if (!membership_) {
      idle_members_ = std::nullopt;
    }
  }
  if (!rows_built_) RebuildRows(context.settings.scope.unowned_offsets);
  rows_built_ = true;
  if (protocol_ != sample.protocol) protocol_ = sample.protocol;
}

void GroupHistory::RebuildRows(bool unowned_offsets) {
  std::map<std::string_view, std::vector<PartitionRow>> rows;
  for (std::int32_t index = 0; membership_ && std::cmp_less(index, membership_->members.size());
       ++index) {
    for (const Assignment& owned : membership_->members[index].assignments) {
      auto& of_topic = rows[owned.topic];
      for (const PartitionId partition : owned.partitions) of_topic.push_back({partition, index});
    }
  }
  // A group that owns nothing keeps its commits, as in kafka_exporter: a dead consumer must show.
  if (commits_ && (unowned_offsets || rows.empty() || !HasSettledAssignments(membership_.get()))) {
    for (const TopicCommits& topic : *commits_) {
      auto& of_topic = rows[topic.topic];
      for (const Commit& commit : topic.commits) of_topic.push_back({commit.partition});
    }
  }
  std::vector<TopicProgress> topics;
  topics.reserve(rows.size());
  auto old = topics_.begin();
  for (auto& [topic, of_topic] : rows) {
    while (old != topics_.end() && old->Topic() < topic) ++old;
    if (old != topics_.end() && old->Topic() == topic) {
      topics.push_back(std::move(*old));
      ++old;
    } else {
      topics.emplace_back(InternedString(topic));
    }
    // Where a partition has both an owner and a commit, keep the row with the owner, which was
    // added first.
    std::ranges::stable_sort(of_topic, {}, &PartitionRow::partition);
    const auto repeats = std::ranges::unique(of_topic, {}, &PartitionRow::partition);
    const bool partial = Matches(settings_->partial_topics, topic);
    topics.back().SetRows({of_topic.begin(), repeats.begin()}, HasCommits() && !partial);
  }
  topics_ = std::move(topics);
}

GroupReport GroupHistory::Update(const GroupSample& sample,
                                 std::span<const EpochEvent* const> events,
                                 const FoldContext& context) {
  StoreSample(sample, context);
  const Instant read = sample.commits ? sample.commits_read : context.times.began;
  const Moment now{.steady = read, .wall = context.precision.now.ToWall(read)};
  GroupReport report{.name = sample.name,
                     .protocol = sample.protocol,
                     .labels = settings_->labels,
                     .state = sample.state,
                     .membership = membership_};
  rebalances_.Update(sample, events, context.rebalance_source, now, report);
  if (report.member_counters) report.idle_members = idle_members_;
  if (sample.commits) presence_.Note(read, membership_, sample.state, report.rebalances);

  const TopicProgress::Input input = MakeInput(sample, read, context);
  const std::vector<TopicTotals> topics = UpdateTopics(input, context, report);
  ChooseTopics(topics, read, report);
  if (input.context.commits_fresh) FollowLife(sample, topics, read, context.precision.interval);
  report.life = life_.MakeReport(*settings_, now);
  report.rewinds = rewinds_;

  std::vector<TopicFacts> facts;
  facts.reserve(topics.size());
  for (const TopicTotals& topic : topics) {
    if (!topic.facts.lag->ignored) facts.push_back(topic.facts);
  }
  const auto since_join = presence_.SinceJoin(read);
  const Maybe<Instant> last_progress = life_.LastProgress();
  SetStatus({.report = &report,
             .settings = settings_.get(),
             .commits_fresh = input.context.commits_fresh,
             .has_members = presence_.HasMembers(),
             .members_just_came = was_stopped_ && since_join && *since_join < settings_->WarmUp(),
             .inactive = inactive_,
             .rebalancing_since_first_seen = presence_.RebalancingSinceFirstSeen(),
             .since_progress = last_progress ? std::optional(read - *last_progress) : std::nullopt,
             .rebalancing_for = rebalances_.RebalancingFor(),
             .topics = facts},
            context, report);
  return report;
}

TopicProgress::Input GroupHistory::MakeInput(const GroupSample& sample, Instant now,
                                             const FoldContext& context) const {
  const bool commits_shown = commits_read_ >= context.times.oldest_shown;
  const bool commits_fresh = sample.commits != nullptr && commits_shown;
  const bool has_members = presence_.HasMembers();
  return {.context = {.precision = &context.precision,
                      .settings = settings_.get(),
                      .commits_read = now,
                      .oldest_shown = context.times.oldest_shown,
                      .group_started = life_.Started(),
                      .usual_pause = life_.UsualPause(),
                      .commits_fresh = commits_fresh,
                      .commits_shown = commits_shown,
                      .group_commits = HasCommits(),
                      .seen_alive = has_members || life_.LastProgress()},
          .group_interval = commit_interval_->Usual(),
          .inactive_after = life_.InactiveAfter(*settings_),
          .worked = commits_fresh ? presence_.Worked() : Duration(0),
          .moved_by_others = presence_.WasAway() && life_.UsualPause() == Duration(0),
          .ownership_known = has_members && HasSettledAssignments(membership_.get()),
          // Where members cannot be learned, the group's other commits show that it is at work.
          .owners_would_show = !has_members || HasSettledAssignments(membership_.get()) ||
                               (!membership_ && life_.LastProgress()),
          .is_share_group = protocol_ == kShareProtocol};
}

// Returns the totals of each of the report's topics.
std::vector<TopicTotals> GroupHistory::UpdateTopics(TopicProgress::Input input,
                                                    const FoldContext& context,
                                                    GroupReport& report) {
  std::vector<TopicTotals> totals;
  totals.reserve(topics_.size());
  report.topics.reserve(topics_.size());  // The totals point into it.
  for (TopicProgress& progress : topics_) {
    const InternedString& name = progress.Topic();
    // A topic that was deleted, filtered out or hidden has no lag, whatever still names it.
    const auto topic = context.topics.find(name);
    if (topic == context.topics.end()) continue;
    const TopicCommits* found = FindTopic(commits_.get(), name);
    const auto commits = found != nullptr ? found->commits.Unpack() : std::vector<Commit>();
    input.commits = commits;
    TopicLag& lag = report.topics.emplace_back();
    totals.push_back(progress.Update(*topic->second, input, lag, context.pending));
    lag.ignored = Matches(settings_->ignored_topics, name);
    if (lag.lag_sum) report.lag_sum = SaturatingSum(report.lag_sum.Or(0), *lag.lag_sum);
    report.lag_max = std::max(report.lag_max, lag.lag_max);
  }
  return totals;
}

// Decides what becomes of topics whose backlog nobody has read for long. If the group has other
// topics, it has moved on, and these no longer count for its status. If it shows no life at all, it
// is inactive.
void GroupHistory::ChooseTopics(std::span<const TopicTotals> topics, Instant now,
                                GroupReport& report) {
  assert(topics.size() == report.topics.size());
  std::size_t left = 0;
  std::size_t kept = 0;
  bool kept_are_clear = true;
  bool moved = false;
  for (const TopicTotals& topic : topics) {
    moved |= topic.moved || topic.rewound;
    if (topic.facts.lag->ignored) continue;
    if (topic.facts.left) {
      ++left;
    } else {
      ++kept;
    }
    kept_are_clear &= topic.facts.left || topic.facts.clear;
  }
  const auto last_alive = life_.LastAlive();
  const bool alive = presence_.HasMembers() || moved ||
                     (last_alive && now - *last_alive < life_.InactiveAfter(*settings_));
  // An inactive group stays so when a record arrives on one of the topics that it had read to the
  // end. Only members or a commit show that someone runs it again.
  inactive_ = !alive && !settings_->expected && left > 0 && (kept_are_clear || inactive_);

  for (std::size_t i = 0; i < topics.size(); ++i) {
    TopicLag& lag = report.topics[i];
    const TopicFacts& facts = topics[i].facts;
    const bool moved_on = facts.left && kept > 0 && !inactive_ && (alive || !settings_->expected);
    lag.left = moved_on && !lag.ignored;
    lag.ignored |= moved_on;
    if (!moved_on) report.seconds = std::max(report.seconds, lag.seconds);
    const Duration late_after =
        settings_->thresholds.behind_after.value_or(std::max(kUsualLateAfter, facts.grace));
    lag.late = !lag.ignored && !inactive_ && facts.readable_seconds > Seconds(late_after);
  }
}

void GroupHistory::FollowLife(const GroupSample& sample, std::span<const TopicTotals> topics,
                              Instant now, Duration poll_interval) {
  GroupLife::Observation seen{.now = now,
                              .poll_interval = poll_interval,
                              .has_members = presence_.HasMembers() && presence_.SeenWithMembers(),
                              .joins = presence_.SeenWithMembers() || protocol_ != kNoProtocol,
                              .is_tool = IsCommandLineTool(sample.name, membership_.get()),
                              .has_commits = HasCommits(),
                              .clear = true};
  std::optional<Duration> ended_wait;
  bool rewound = false;
  const TopicLag* worst = nullptr;
  for (const TopicTotals& topic : topics) {
    rewound |= topic.rewound;
    if (topic.moved) ended_wait = std::max(ended_wait.value_or(Duration(0)), topic.ended_wait);
    if (topic.facts.lag->ignored) continue;
    seen.clear &= topic.facts.clear;
    if (!topic.facts.clear && (worst == nullptr || topic.facts.lag->lag_sum > worst->lag_sum))
      worst = topic.facts.lag;
    seen.ended_pause = std::max(seen.ended_pause, topic.ended_pause);
    seen.backlog_age = std::max(seen.backlog_age, FromSeconds(topic.facts.readable_seconds));
    const auto& wait = topic.facts.worst_wait;
    if (!wait) continue;
    seen.longest_wait = std::max(seen.longest_wait, wait->length);
    // Members that have only just come cannot have been stalled for long.
    const double stalled =
        wait->stalled ? std::min(wait->MostSeconds(), topic.facts.readable_seconds) : 0;
    const Duration with_members =
        std::min(FromSeconds(stalled), presence_.SinceJoin(now).value_or(Duration::max()));
    if (seen.has_members)
      seen.stalled_with_members = std::max(seen.stalled_with_members, with_members);
  }
  seen.moved = ended_wait.has_value();
  life_.Note(seen, *settings_);
  if (ended_wait) commit_interval_.Change().Note(*ended_wait, settings_->WarmUp());
  if (rewound) ++rewinds_;
  if (worst != nullptr) worst_topic_ = worst->topic;
  if (HasCommits()) backlog_seen_ = seen.clear || inactive_ ? std::nullopt : Maybe(now);

  if (!topics.empty()) {
    const auto has_records = [](const TopicTotals& topic) {
      return topic.facts.has_records && !topic.facts.lag->ignored;
    };
    reads_empty_topics_ = std::ranges::none_of(topics, has_records);
  }
  if (HasCommits() || life_.IsTool() || reads_empty_topics_) {
    life_.failed_starts = {};
  } else {
    life_.failed_starts.Note(now, presence_.ShareThatLeft());
  }
}

void GroupHistory::SetStatus(const GroupFacts& facts, const FoldContext& context,
                             GroupReport& report) {
  // While the commits cannot be read, a group in trouble keeps its status, until its numbers are
  // withdrawn. Otherwise an outage of Kafka would end its alert.
  const bool last_stands = !facts.commits_fresh && commits_read_ >= context.times.oldest_shown &&
                           last_trouble_.status != Status::kOk;
  Verdict verdict = last_stands ? last_trouble_ : Judge(facts);
  last_trouble_ = IsTrouble(verdict.status) ? verdict : Verdict{};
  report.status = verdict.status;
  report.reason = std::move(verdict.reason);
  report.unmeasured = verdict.unmeasured;
  if (!facts.commits_fresh) return;
  report.standstill = FindStandstill(facts, 2 * context.precision.interval);
  const auto& standstill = report.standstill;
  was_stopped_ = standstill && standstill->status == Status::kStopped &&
                 std::max(Seconds(standstill->length), standstill->inherited_seconds.Or(0)) >=
                     Seconds(standstill->grace);
}

std::optional<AbsentGroup> GroupHistory::Vanish(const FoldContext& context) && {
  // A poll can find the commits gone while the group is still listed.
  const bool had_backlog =
      backlog_seen_ && commits_read_ - *backlog_seen_ <= 2 * context.precision.interval;
  const bool went_with_its_topic =
      !context.topics.contains(worst_topic_) && last_trouble_.status == Status::kOk;
  const bool left_backlog = had_backlog && !went_with_its_topic && !life_.IsTool();
  const Instant now = context.precision.now.steady;
  if (!HasCommits() && !life_.IsTool() && !reads_empty_topics_ && presence_.SeenWithMembers() &&
      presence_.HasMembers()) {
    life_.failed_starts.Note(now, 1);
  }
  if (!left_backlog && !settings_->expected && !life_.failed_starts.AnyLately(now))
    return std::nullopt;
  const auto cause =
      left_backlog ? AbsentGroup::Cause::kLeftBacklog : AbsentGroup::Cause::kLeftNothing;
  return AbsentGroup(cause, std::move(settings_), std::move(life_), std::move(protocol_),
                     std::move(worst_topic_), now);
}

}  // namespace lagwatch::lag
