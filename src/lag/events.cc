#include "lag/events.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "model/sorted.h"
#include "model/text.h"

namespace lagwatch::lag {
namespace {

using Events = std::vector<Event>;
using EventKind = Event::Kind;

// An event on the partitions for which `applies(commit before, row after)`.
template <typename Applies>
Event OnPartitions(EventKind kind, const TopicLag* before, const TopicLag& after, Applies applies) {
  Event event{.kind = kind, .topic = after.topic.ToString()};
  std::size_t count = 0;
  for (const PartitionLag& row : after.partitions) {
    const auto old = before != nullptr ? before->partitions.Find(row.partition) : std::nullopt;
    if (!old || !old->committed || !row.committed || !applies(*old->committed, row)) continue;
    ++count;
    if (count <= EventFinder::kMostPartitions) event.partitions.push_back(row.partition);
  }
  event.text = after.topic;
  if (count > 0) {
    absl::StrAppend(&event.text, count == 1 ? ", partition " : ", partitions ",
                    absl::StrJoin(event.partitions, ", "));
  }
  if (count > event.partitions.size())
    absl::StrAppend(&event.text, " and ", count - event.partitions.size(), " more");
  return event;
}

void FindRewind(const TopicLag* before, const TopicLag& after, Events& events) {
  OffsetCount offsets = 0;
  Event event =
      OnPartitions(EventKind::kRewind, before, after, [&](Offset old, const PartitionLag& row) {
        offsets = SaturatingSum(offsets, std::max<OffsetCount>(0, old - *row.committed));
        return row.committed < old;
      });
  if (offsets == 0) return;
  event.count = offsets;
  event.text = absl::StrCat("went back by ", CountText(offsets, "offset"), " on ", event.text);
  events.push_back(std::move(event));
}

Event Loss(const TopicLag* before, const TopicLag& after, const TopicReport* topic) {
  Event event =
      OnPartitions(EventKind::kLoss, before, after, [&](Offset old, const PartitionLag& row) {
        return topic != nullptr && std::cmp_less(row.partition, topic->partitions.size()) &&
               old < topic->partitions[row.partition].start;
      });
  event.count = after.newly_missed->deleted;
  event.text =
      absl::StrCat("lost ", CountText(*event.count, "offset"), ", deleted unread, on ", event.text);
  return event;
}

Event Skip(const TopicLag* before, const TopicLag& after) {
  Event event =
      OnPartitions(EventKind::kSkip, before, after,
                   [](Offset old, const PartitionLag& row) { return row.committed > old; });
  event.count = after.newly_missed->skipped;
  event.text =
      absl::StrCat("very probably skipped ", CountText(*event.count, "offset"), " on ", event.text);
  return event;
}

Events FindOnTopics(const GroupReport& before, const GroupReport& after, const Report& report) {
  Events events;
  for (const TopicLag& topic : after.topics) {
    const bool rewound = after.rewinds > before.rewinds;
    // Retention passes abandoned groups all day long.
    const bool missed = topic.newly_missed && !topic.ignored && after.status != Status::kInactive;
    if (!rewound && !missed) continue;
    const TopicLag* old = FindSorted(before.topics, topic.topic, &TopicLag::topic);
    if (rewound) FindRewind(old, topic, events);
    if (missed && topic.newly_missed->deleted > 0)
      events.push_back(
          Loss(old, topic, FindSorted(report.topics, topic.topic, &TopicReport::name)));
    if (missed && topic.newly_missed->skipped > 0) events.push_back(Skip(old, topic));
  }
  return events;
}

Event Rebalanced(const GroupReport& before, const GroupReport& after) {
  const std::int64_t count = *after.rebalances - *before.rebalances;
  Event event{.kind = EventKind::kRebalance,
              .count = count,
              .text = count == 1 ? "rebalanced" : absl::StrCat("rebalanced ", count, " times")};
  if (before.membership && after.membership) {
    const auto members = std::ssize(after.membership->members);
    const auto members_before = std::ssize(before.membership->members);
    absl::StrAppend(&event.text, "; it has ", CountText(members, "member"));
    if (members != members_before) absl::StrAppend(&event.text, ", and had ", members_before);
  }
  return event;
}

Event StatusChange(const GroupReport& before, const GroupReport& after) {
  if (after.status == Status::kMissing && !before.topics.empty())
    return {.kind = EventKind::kVanished,
            .text = absl::StrCat("vanished, and is missing: ", after.reason)};
  std::string text = absl::StrCat("went from ", Name(before.status), " to ", Name(after.status));
  if (!after.reason.empty()) absl::StrAppend(&text, ": ", after.reason);
  return {.kind = EventKind::kStatus, .text = std::move(text)};
}

}  // namespace

void EventFinder::Find(const Report& before, const Report& after,
                       const std::function<void(Event)>& tell) {
  const auto tell_of = [&](const GroupReport& group, Event event) {
    event.time = after.taken.wall;
    event.group = group.name.ToString();
    tell(std::move(event));
  };
  const auto leave = [&](const GroupReport& group) {
    awaiting_recovery_.erase(group.name);
    if (after.may_omit_groups || group.status == Status::kMissing) return;
    tell_of(group, {.kind = EventKind::kVanished, .text = "was deleted, or its offsets expired"});
  };

  const GroupReport unseen;
  auto old = before.groups.begin();
  for (const GroupReport& group : after.groups) {
    for (; old != before.groups.end() && old->name < group.name; ++old) leave(*old);
    const bool was_there = old != before.groups.end() && old->name == group.name;
    const GroupReport& earlier = was_there ? *old : unseen;
    if (was_there) ++old;

    if (earlier.rebalances && group.rebalances > earlier.rebalances)
      tell_of(group, Rebalanced(earlier, group));
    for (Event& event : FindOnTopics(earlier, group, after)) tell_of(group, std::move(event));
    if (group.status != earlier.status && IsNews(earlier, group, after.up))
      tell_of(group, StatusChange(earlier, group));
  }
  for (; old != before.groups.end(); ++old) leave(*old);
}

bool EventFinder::IsNews(const GroupReport& before, const GroupReport& after,
                         bool cluster_answers) {
  if (IsTrouble(after.status)) {
    awaiting_recovery_.insert(after.name);
    return true;
  }
  if (after.status != Status::kUnknown)
    return awaiting_recovery_.erase(after.name) > 0 || before.status != Status::kUnknown;
  if (after.unmeasured && cluster_answers) awaiting_recovery_.insert(after.name);
  return awaiting_recovery_.contains(after.name);
}

}  // namespace lagwatch::lag
