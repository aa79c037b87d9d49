#include "diagnosis/baseline.h"

#include <algorithm>

#include "diagnosis/report_facts.h"

namespace lagwatch::diagnosis {

void Baseline::Follow(const GroupReport& group, std::span<const Pace> paces,
                      const ClusterWrites& writes, Moment now, const Timing& timing) {
  if (paces.empty() || IsTrouble(group.status)) return;
  const auto holds = [](const Pace& pace) {
    return pace.course == Pace::Course::kCurrent ||
           (pace.course == Pace::Course::kSteady && pace.whole_window);
  };
  if (!std::ranges::all_of(paces, holds)) return;
  // Only just after its commits is it known to have kept up until now.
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
    // The very latest may be from after a burst that has yet to show in the lag.
    const bool too_new = written->Usual()->taken > now.steady - unconfirmed;
    if (kept == written->Usual() || (too_new && kept && kept->topic == topic.topic)) continue;
    kept = written->Usual();
  }
  topics_.resize(count);
}

const UsualWrites* Baseline::Find(const std::string& topic, const TopicWrites& writes) const {
  const auto found = std::ranges::lower_bound(
      topics_, topic, {}, [](const auto& usual) -> const std::string& { return usual->topic; });
  if (found == topics_.end() || (*found)->topic != topic) return nullptr;
  return writes.Continues(**found) ? found->get() : nullptr;
}

}  // namespace lagwatch::diagnosis
