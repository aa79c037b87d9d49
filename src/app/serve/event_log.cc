#include "app/serve/event_log.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <ranges>

#include "log/log.h"

namespace lagwatch::app {
namespace {

bool IsRoutine(const Event& event) {
  return event.kind == Event::Kind::kRebalance || event.kind == Event::Kind::kVanished;
}

}  // namespace

std::shared_ptr<const Report> EventLog::Record(Report report, const config::Cluster& settings) {
  const bool same_scope = last_scope_ == settings.scope && last_outside_ == settings.outside;
  if (!same_scope) {
    last_scope_ = settings.scope;
    last_outside_ = settings.outside;
  }
  std::vector<Event> events = finder_.Find(*last_, report, same_scope);
  Write(events, report.taken.steady);
  if (!events.empty()) Keep(std::move(events));
  report.events = kept_;
  last_ = std::make_shared<const Report>(std::move(report));
  return last_;
}

void EventLog::Write(const std::vector<Event>& events, Instant now) {
  if (now >= period_ends_) {
    if (unwritten_ > 0) {
      log::Warn("too many events to log; /api/v1/events has the latest",
                {{"cluster", cluster_}, {"left_out", std::to_string(unwritten_)}});
    }
    period_ends_ = now + kLinesPeriod;
    routine_lines_ = other_lines_ = unwritten_ = 0;
  }
  for (const Event& event : events) {
    std::size_t& lines = IsRoutine(event) ? routine_lines_ : other_lines_;
    if (lines == kLinesOfEachClass) {
      ++unwritten_;
      continue;
    }
    ++lines;
    log::Info("event", {{"cluster", cluster_},
                        {"kind", std::string(Name(event.kind))},
                        {"group", event.group},
                        {"topic", event.topic},
                        {"partitions", absl::StrJoin(event.partitions, ",")},
                        {"count", event.count ? std::to_string(*event.count) : ""},
                        {"text", event.text}});
  }
}

// Published reports share the list, so it is replaced and never changed.
void EventLog::Keep(std::vector<Event> events) {
  std::vector<std::shared_ptr<const Event>> all;
  if (kept_) all = *kept_;
  for (Event& event : events) all.push_back(std::make_shared<const Event>(std::move(event)));

  std::size_t routine = 0;
  std::size_t others = 0;
  for (auto& event : all | std::views::reverse) {
    std::size_t& count = IsRoutine(*event) ? routine : others;
    ++count;
    if (count > kKeptOfEachClass) event.reset();
  }
  std::erase(all, nullptr);
  all.shrink_to_fit();
  kept_ = std::make_shared<const decltype(all)>(std::move(all));
}

}  // namespace lagwatch::app
