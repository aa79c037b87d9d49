#include "poll/faults.h"

#include "log/log.h"

namespace lagwatch::poll {

void Faults::BeginPoll() {
  ++poll_;
  // Not refused again long after its rest, so granted or no longer needed.
  std::erase_if(denied_in_poll_,
                [&](const auto& entry) { return poll_ - entry.second > 100 * kRestPolls; });
}

void Faults::Count(std::string_view request, const kafka::Error& error) {
  count_(std::string(request), error.Name());
}

void Faults::Count(std::string_view request, std::string_view error) {
  count_(std::string(request), std::string(error));
}

void Faults::Report(std::string_view request, const kafka::Error& error, std::string_view subject) {
  Count(request, error);
  using enum kafka::Error::Kind;
  const auto write = error.Is(kMoved) || error.Is(kNoSuchTopic) ? log::Debug : log::Warn;
  write("a request failed", {{"cluster", cluster_},
                             {"request", std::string(request)},
                             {"about", std::string(subject)},
                             {"error", error.Name()}});
}

void Faults::Report(std::string_view request, const kafka::Error& error, const Right& right,
                    const std::string& name) {
  if (!error.Is(kafka::Error::Kind::kDenied)) return Report(request, error, name);
  Count(request, error);
  Denied(right, name);
}

void Faults::Denied(const Right& right, const std::string& name) {
  if (!denied_in_poll_.insert_or_assign({&right, name}, poll_).second) return;
  log::Warn("a right is missing", {{"cluster", cluster_},
                                   {"operation", std::string(right.operation)},
                                   {right.resource, name},
                                   {"effect", std::string(right.effect)}});
}

bool Faults::Resting(const Right& right, const std::string& name) const {
  if (denied_in_poll_.empty()) return false;
  const auto denial = denied_in_poll_.find({&right, name});
  return denial != denied_in_poll_.end() && poll_ - denial->second < kRestPolls;
}

}  // namespace lagwatch::poll
