#include "app/serve/event_log.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <vector>

#include "log/log.h"

namespace lagwatch::app {
namespace {

bool IsRoutine(const Event& event) {
  return event.kind == Event::Kind::kRebalance || event.kind == Event::Kind::kVanished;
}

}  // namespace

std::shared_ptr<const Report> EventLog::Record(Report report) {
  BeginPeriodIfDue(report.taken.steady);
  const std::uint64_t found_before = found_;
  finder_.Find(*last_, report, [this](Event event) {
    EventClass& of_class = IsRoutine(event) ? routine_ : others_;
    Write(event, of_class);
    Keep(std::move(event), of_class);
  });
  report.events = found_ == found_before ? last_->events : ListKept();
  last_ = std::make_shared<const Report>(std::move(report));
  return last_;
}

void EventLog::BeginPeriodIfDue(Instant now) {
  if (now < period_ends_) return;
  if (unwritten_ > 0) {
    log::Warn("too many events to log; /api/v1/events has the latest",
              {{"cluster", cluster_}, {"left_out", std::to_string(unwritten_)}});
  }
  period_ends_ = now + kLinesPeriod;
  routine_.lines = 0;
  others_.lines = 0;
  unwritten_ = 0;
}

void EventLog::Write(const Event& event, EventClass& of_class) {
  if (of_class.lines == kLinesOfEachClass) {
    ++unwritten_;
    return;
  }
  ++of_class.lines;
  log::Info("event", {{"cluster", cluster_},
                      {"kind", std::string(Name(event.kind))},
                      {"group", event.group},
                      {"topic", event.topic},
                      {"partitions", absl::StrJoin(event.partitions, ",")},
                      {"count", event.count ? std::to_string(*event.count) : ""},
                      {"text", event.text}});
}

void EventLog::Keep(Event event, EventClass& of_class) {
  ++found_;
  of_class.kept.push_back({found_, std::make_shared<const Event>(std::move(event))});
  if (of_class.kept.size() > kKeptOfEachClass) of_class.kept.pop_front();
}

decltype(Report::events) EventLog::ListKept() const {
  std::vector<Numbered> all;
  std::ranges::merge(routine_.kept, others_.kept, std::back_inserter(all), {}, &Numbered::number,
                     &Numbered::number);
  return std::make_shared<const std::vector<std::shared_ptr<const Event>>>(
      std::from_range, all | std::views::transform(&Numbered::event));
}

}  // namespace lagwatch::app
