#include "diagnosis/baseline.h"

#include <algorithm>
#include <cassert>

#include "diagnosis/report_facts.h"
#include "model/sorted.h"

namespace lagwatch::diagnosis {

void Baseline::Follow(const GroupReport& group, std::span<const Pace> paces,
                      const ClusterWrites& writes, Moment now, const Timing& timing) {
  assert(!paces.empty());
  if (IsTrouble(group.status)) return;
  const auto holds = [](const Pace& pace) {
    return pace.direction == Pace::Direction::kCurrent ||
           (pace.direction == Pace::Direction::kSteady && pace.whole_window);
  };
  if (!std::ranges::all_of(paces, holds)) return;
  // Only a recent commit shows that the group has kept up until now.
  const double left_unread = std::ranges::max(paces, {}, &Pace::age_seconds).age_seconds;
  const double waited = group.seconds.Or(0) - left_unread;
  if (waited > Seconds(timing.window / 2)) return;
  const Duration unconfirmed = FromSeconds(std::max(0.0, waited)) + timing.BehindAge();
  until_ = now.wall - unconfirmed;

  std::size_t count = 0;
  for (const TopicLag& topic : Judged(group)) {
    const TopicWrites* written = writes.Find(topic.topic);
    if (written == nullptr || !written->Usual()) continue;
    if (count == topics_.size()) topics_.emplace_back();
    std::shared_ptr<const UsualWrites>& kept = topics_[count];
    ++count;
    // Keep the older rates if the newest are so recent that they may include a burst which has yet
    // to show in the lag.
    const bool too_new = written->Usual()->taken > now.steady - unconfirmed;
    if (kept == written->Usual() || (too_new && kept && kept->topic == topic.topic)) continue;
    kept = written->Usual();
  }
  topics_.resize(count);
}

const UsualWrites* Baseline::Find(std::string_view topic, const TopicWrites& writes) const {
  const auto* usual = FindSorted(topics_, topic, &UsualWrites::topic);
  return usual != nullptr && writes.Continues(**usual) ? usual->get() : nullptr;
}

}  // namespace lagwatch::diagnosis
