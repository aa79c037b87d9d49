#include "lag/calculator.h"

#include <algorithm>

#include "model/sorted.h"

namespace lagwatch::lag {

Report Calculator::Fold(const Sample& sample, const config::Cluster& settings) {
  planner_.reset();
  const bool scope_changed =
      settings_ && (settings_->scope != settings.scope || settings_->outside != settings.outside);
  if (settings_ != settings) Configure(settings);
  precision_ = {.now = sample.taken, .interval = settings.poll.interval};
  if (sample.answered) last_success_ = sample.taken;
  const Instant oldest_shown = sample.taken.steady - settings.poll.stale_after;
  const PollTimes times{.began = sample.taken.steady - sample.duration,
                        .oldest_shown = oldest_shown};

  Report report{.taken = sample.taken,
                .poll_duration = sample.duration,
                .throttled = sample.throttled,
                .up = sample.answered,
                .last_success = last_success_.transform([](Moment time) { return time.wall; }),
                .exports_brokers = sample.exports_brokers && last_success_ &&
                                   last_success_->steady >= oldest_shown,
                .rebalance_source = sample.rebalance_source,
                .dropped_groups = sample.dropped_groups,
                .may_omit_groups = scope_changed || sample.dropped_groups > 0,
                .brokers = sample.brokers};
  PendingProbeList pending;
  FoldTopics(sample, times);
  TopicIndex index(topics_.size());
  for (auto& [name, topic] : topics_) index.emplace(name, &topic);
  const FoldContext context{settings, precision_, times, sample.rebalance_source, index, pending};
  FoldGroups(sample, context, report);
  FoldAbsentGroups(sample, context, report);
  groups_seen_ |= sample.answered;
  report.topics.reserve(topics_.size());
  for (auto& [name, topic] : topics_) {
    topic.Thin(precision_);
    report.topics.push_back(topic.MakeReport(oldest_shown));
  }
  diagnostician_.Examine(report);
  planner_.emplace(std::move(pending), topics_, precision_, sample.brokers,
                   settings.poll.probe_budget);
  return report;
}

void Calculator::Configure(const config::Cluster& settings) {
  settings_ = settings;
  group_settings_.emplace(*settings_);
  for (auto& [name, group] : groups_) group.Configure(group_settings_->For(name));
  for (auto& [name, group] : absent_) group.Configure(group_settings_->For(name));
  diagnostician_.Configure(
      settings, [this](std::string_view name) { return group_settings_->For(name)->thresholds; });
}

void Calculator::LearnLate(const Question& question) {
  if (question.kind != Question::Kind::kFirstAtTime || !question.answered) return;
  LearnLookUp(question, topics_, precision_);
}

void Calculator::FoldTopics(const Sample& sample, PollTimes times) {
  const auto make = [&](const TopicSample& topic) { return TopicLog(topic.name, ++lives_); };
  const auto update = [&](const TopicSample& topic, TopicLog& log) {
    if (!log.IsSameTopic(topic)) log = make(topic);
    log.Update(topic, times, precision_, settings_->thresholds);
  };
  MergeByName(topics_, sample.topics, make, update, [](const std::string&, TopicLog&) {});
}

GroupHistory Calculator::NewHistory(const InternedString& group, const FoldContext& context) {
  RebalanceHistory rebalances;
  for (auto& histories : departed_) {
    if (auto found = histories.extract(group)) rebalances = std::move(found.mapped());
  }
  GroupLife life(groups_seen_ ? context.times.began : Instant::min());
  if (auto found = absent_.extract(group)) life = std::move(found.mapped()).TakeLife();
  return {group_settings_->For(group), std::move(life), std::move(rebalances)};
}

void Calculator::FoldGroups(const Sample& sample, const FoldContext& context, Report& report) {
  std::vector<const EpochEvent*> events;
  events.reserve(sample.epoch_events.size());
  for (const EpochEvent& event : sample.epoch_events) events.push_back(&event);
  std::ranges::stable_sort(events, {}, &EpochEvent::group);

  report.groups.reserve(sample.groups.size() + absent_.size());
  const auto make = [&](const GroupSample& group) { return NewHistory(group.name, context); };
  const auto update = [&](const GroupSample& group, GroupHistory& history) {
    const auto own_events =
        std::ranges::equal_range(events, group.name.View(), {}, &EpochEvent::group);
    report.groups.push_back(history.Update(group, own_events, context));
  };
  const auto leave = [&](const InternedString& name, GroupHistory& group) {
    departed_.front().emplace(name, group.TakeRebalances());
    if (report.may_omit_groups || absent_.size() >= context.settings.scope.max_groups) return;
    if (auto absent = std::move(group).Vanish(context)) absent_.emplace(name, *std::move(absent));
  };
  std::shift_right(departed_.begin(), departed_.end(), 1);
  departed_.front().clear();
  MergeByName(groups_, sample.groups, make, update, leave);
}

void Calculator::FoldAbsentGroups(const Sample& sample, const FoldContext& context,
                                  Report& report) {
  const Moment now = precision_.now;
  for (const InternedString name : sample.absent_groups) {
    if (!absent_.contains(name) && !groups_.contains(name))
      absent_.emplace(name, AbsentGroup::NeverSeen(group_settings_->For(name), now.steady));
  }
  const auto present = std::ssize(report.groups);
  for (auto entry = absent_.begin(); entry != absent_.end();) {
    auto& [name, group] = *entry;
    group.NoteTopics(topics_);
    const bool wanted = std::ranges::binary_search(sample.absent_groups, name);
    if (!context.settings.scope.Includes(name) && !wanted) {
      entry = absent_.erase(entry);
      continue;
    }
    if (auto shown = group.MakeReport(name, wanted, now))
      report.groups.push_back(*std::move(shown));
    entry = group.IsWorthKeeping(wanted, now.steady) ? std::next(entry) : absent_.erase(entry);
  }
  std::ranges::inplace_merge(report.groups, report.groups.begin() + present, {},
                             &GroupReport::name);
}

}  // namespace lagwatch::lag
