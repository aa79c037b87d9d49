#include "poll/pipeline.h"

#include <algorithm>

#include "log/log.h"

namespace lagwatch::poll {
namespace {

bool IsSilence(const kafka::Error* error) {
  using enum kafka::Error::Kind;
  return error != nullptr && (error->Is(kDisconnected) || error->Is(kTimedOut));
}

}  // namespace

void Pipeline::Enqueue(BrokerId broker, std::unique_ptr<Job> job) {
  const auto [place, added] = lanes_.try_emplace(broker);
  Lane& lane = place->second;
  if (added) lane.shift = ++last_shift_;  // A forgotten lane's requests may still be out.
  if (lane.up == false) return;
  if (lane.in_flight == 0) lane.last_heard = SteadyNow();
  lane.waiting.push_back(std::move(job));
  Fill(broker, lane);
}

void Pipeline::Fill(BrokerId broker, Lane& lane) {
  while (!lane.waiting.empty() && lane.in_flight < limits_.window) {
    auto job = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    ++lane.in_flight;
    Job& sending = *job;
    lane.last_request = sending.Name();
    sending.Send(*admin_, broker,
                 [this, broker, shift = lane.shift, job = std::move(job)](
                     const kafka::Error* error, const std::function<void()>& complete) mutable {
                   Arrive(broker, shift, std::move(job), error, complete);
                 });
  }
}

void Pipeline::Arrive(BrokerId broker, std::uint64_t shift, std::unique_ptr<Job> job,
                      const kafka::Error* error, const std::function<void()>& complete) {
  const auto found = lanes_.find(broker);
  if (found == lanes_.end() || found->second.shift != shift) return;
  Lane& lane = found->second;
  --lane.in_flight;
  if (!IsSilence(error)) {
    ++answers_;
    lane.up = true;
    lane.last_heard = SteadyNow();
    complete();
  } else if (!std::exchange(job->retried, true)) {
    // Brokers and load balancers close idle connections, which is no fault.
    lane.waiting.push_front(std::move(job));
  } else {
    GiveUp(broker, lane, *error);
    return;
  }
  Fill(broker, lane);
  if (lane.in_flight == 0) last_finished_ = SteadyNow();
}

void Pipeline::Abandon(Lane& lane) {
  lane.waiting.clear();
  lane.in_flight = 0;
  lane.shift = ++last_shift_;
}

void Pipeline::GiveUp(BrokerId broker, Lane& lane, const kafka::Error& error) {
  faults_.Count(lane.last_request, error);
  Abandon(lane);
  if (broker != kafka::kAnyBroker) lane.up = false;
}

void Pipeline::Drain(Instant due, Instant cutoff) {
  last_finished_.reset();
  for (;;) {
    const Instant now = SteadyNow();
    const Instant patience =
        last_finished_ ? std::min(cutoff, std::max(due, *last_finished_ + limits_.silence))
                       : cutoff;
    std::optional<Instant> wake;
    for (auto& [broker, lane] : lanes_) {
      if (lane.in_flight == 0) continue;
      if (now >= lane.last_heard + limits_.silence) {
        GiveUp(broker, lane, kafka::Error::TimedOut());
      } else if (now >= patience) {
        if (due < cutoff) {
          log::Warn(
              "a broker is too slow, so some of its answers are left for the next poll",
              {{"cluster", faults_.Cluster()}, {"id", std::to_string(std::to_underlying(broker))}});
        }
        Abandon(lane);
      } else {
        wake = std::min({wake.value_or(patience), lane.last_heard + limits_.silence});
      }
    }
    if (!wake) return;
    // What has arrived is taken in first, so a pause of this process is not blamed on a broker.
    if (admin_->Dispatch(*wake)) {
      for (std::size_t taken = 0; taken < limits_.window && admin_->Dispatch(now);) ++taken;
    }
  }
}

void Pipeline::Ping() {
  while (admin_->Dispatch(Instant{})) {
  }
  for (auto& [broker, lane] : lanes_) {
    if (lane.up != false || std::exchange(lane.pinging, true)) continue;
    admin_->Send(broker, kafka::Ping(), [this, broker](const auto& result) {
      const auto pinged = lanes_.find(broker);
      if (pinged == lanes_.end()) return;
      pinged->second.pinging = false;
      if (result) {
        pinged->second.up = true;
      } else {
        faults_.Count(kafka::DescribeTopics::kName, result.error());
      }
    });
  }
}

std::optional<bool> Pipeline::IsUp(BrokerId broker) const {
  const auto lane = lanes_.find(broker);
  return lane == lanes_.end() ? std::nullopt : lane->second.up;
}

std::optional<BrokerId> Pipeline::AnyUp() const {
  for (const auto& [broker, lane] : lanes_) {
    if (lane.up == true && broker != kafka::kAnyBroker) return broker;
  }
  return std::nullopt;
}

}  // namespace lagwatch::poll
