#include "lag/calculator.h"

#include <algorithm>

namespace lagwatch::lag {
namespace {

// Calls `visit(entry, item)` for each of `items`, which are sorted by name. `entry` is where the
// item's entry is or would be; `visit` returns where it is. An entry that no item names is passed
// to `leave` and erased.
template <typename Map, typename Item, typename Visit, typename Leave>
void Merge(Map& entries, const std::vector<Item>& items, Visit visit, Leave leave) {
  auto entry = entries.begin();
  const auto erase = [&] {
    leave(entry->first, entry->second);
    entry = entries.erase(entry);
  };
  for (const Item& item : items) {
    while (entry != entries.end() && entry->first < item.name) erase();
    entry = std::next(visit(entry, item));
  }
  while (entry != entries.end()) erase();
}

}  // namespace

Report Calculator::Fold(const Sample& sample, const config::Cluster& settings) {
  inquiry_.reset();
  if (settings_ != settings) {
    settings_ = settings;
    for (auto& [name, group] : groups_) group.Configure(name, settings);
  }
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
                .brokers = sample.brokers};
  Doubts doubts;
  FoldTopics(sample, times);
  TopicIndex index(topics_.size());
  for (auto& [name, topic] : topics_) index.emplace(name, &topic);
  FoldGroups(sample, {settings, precision_, times, sample.rebalance_source, index, doubts}, report);
  report.topics.reserve(topics_.size());
  for (auto& [name, topic] : topics_) {
    topic.Thin(precision_);
    report.topics.push_back(topic.MakeReport(oldest_shown));
  }
  inquiry_.emplace(std::move(doubts), topics_, precision_, sample.brokers,
                   settings.poll.probe_budget);
  return report;
}

void Calculator::LearnLate(const Question& question) {
  if (question.kind != Question::Kind::kFirstAtTime || !question.answered) return;
  LearnLookUp(question, topics_, precision_);
}

void Calculator::FoldTopics(const Sample& sample, PollTimes times) {
  const auto update = [&](auto place, const TopicSample& topic) {
    if (place == topics_.end() || place->first != topic.name || !place->second.IsSameTopic(topic)) {
      place = topics_.insert_or_assign(place, topic.name, TopicLog(topic.name, ++lives_));
    }
    place->second.Update(topic, times, precision_);
    return place;
  };
  Merge(topics_, sample.topics, update, [](const std::string&, TopicLog&) {});
}

RebalanceHistory Calculator::TakeDeparted(const std::string& group) {
  for (auto& histories : departed_) {
    if (auto found = histories.extract(group)) return std::move(found.mapped());
  }
  return {};
}

void Calculator::FoldGroups(const Sample& sample, const Surroundings& surroundings,
                            Report& report) {
  std::vector<const EpochEvent*> events;
  events.reserve(sample.epoch_events.size());
  for (const EpochEvent& event : sample.epoch_events) events.push_back(&event);
  std::ranges::stable_sort(events, {}, &EpochEvent::group);

  report.groups.reserve(sample.groups.size());
  const auto update = [&](auto place, const GroupSample& group) {
    if (place == groups_.end() || place->first != group.name) {
      place = groups_.try_emplace(place, group.name, TakeDeparted(group.name));
      place->second.Configure(group.name, surroundings.settings);
    }
    const auto own_events = std::ranges::equal_range(events, group.name, {}, &EpochEvent::group);
    report.groups.push_back(place->second.Update(group, own_events, surroundings));
    return place;
  };
  std::shift_right(departed_.begin(), departed_.end(), 1);
  departed_.front().clear();
  Merge(groups_, sample.groups, update, [&](const std::string& name, GroupHistory& group) {
    departed_.front().emplace(name, std::move(group).Rebalances());
  });
}

}  // namespace lagwatch::lag
