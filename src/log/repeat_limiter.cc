#include "log/repeat_limiter.h"

#include <algorithm>
#include <utility>

namespace lagwatch::log {

RepeatLimiter::Verdict RepeatLimiter::Admit(std::string_view message, const Line& line,
                                            Instant now) {
  if (families_.size() >= kMaxMessages && !families_.contains(message)) message = "";
  Family& family = families_[std::string(message)];
  next_due_ = std::min(next_due_, now + kPeriod);

  if (const auto known = family.lines.find(line); known != family.lines.end()) {
    ++known->second.count;
    return Verdict::kHold;
  }
  if (family.lines.size() == kMaxLinesPerMessage) {
    if (family.others.count == 0) family.others.since = now;
    ++family.others.count;
    family.latest_other = line;
    return Verdict::kHold;
  }
  family.lines.emplace(line, Tally{.since = now});
  return family.lines.size() == kMaxLinesPerMessage ? Verdict::kWriteLast : Verdict::kWrite;
}

std::vector<RepeatLimiter::Summary> RepeatLimiter::TakeDue(Instant now) {
  std::vector<Summary> due;
  if (now < next_due_) return due;
  next_due_ = Instant::max();

  // Returns whether the tally is still needed.
  const auto settle = [&](const Line& line, Tally& tally, bool identical) {
    if (now - tally.since >= kPeriod) {
      if (tally.count == 0) return false;
      due.push_back({.line = line, .count = tally.count, .identical = identical});
      tally = {.since = now};
    }
    next_due_ = std::min(next_due_, tally.since + kPeriod);
    return true;
  };
  for (auto& [message, family] : families_) {
    for (auto it = family.lines.begin(); it != family.lines.end();) {
      it = settle(it->first, it->second, true) ? std::next(it) : family.lines.erase(it);
    }
    if (family.others.count > 0) settle(family.latest_other, family.others, false);
  }
  std::erase_if(families_, [](const auto& entry) {
    return entry.second.lines.empty() && entry.second.others.count == 0;
  });
  return due;
}

}  // namespace lagwatch::log
