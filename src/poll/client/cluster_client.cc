#include "poll/client/cluster_client.h"

#include <algorithm>

#include "log/log.h"

namespace lagwatch::poll {

ClusterClient::ClusterClient(EventLoop& loop, LinkSettings settings)
    : loop_(loop), settings_(std::move(settings)) {
  loop_.clients_.push_back(this);
}

ClusterClient::~ClusterClient() { std::erase(loop_.clients_, this); }

void ClusterClient::SetBrokers(const BrokerAddresses& brokers) {
  std::erase_if(links_, [&](const auto& link) {
    const auto listed = brokers.find(link.first);
    return listed == brokers.end() || listed->second != link.second.GetAddress();
  });
  for (const auto& [id, address] : brokers) links_.try_emplace(id, settings_, id, address);
}

BrokerAddresses ClusterClient::Addresses() const {
  BrokerAddresses brokers;
  for (const auto& [id, link] : links_) brokers[id] = link.GetAddress();
  return brokers;
}

void ClusterClient::Await(Instant deadline, Duration linger) {
  if (!IsBusy()) return;
  loop_.RunUntil(deadline, [this] { return !IsBusy(); }, linger);
  for (auto& [id, link] : links_) {
    const kafka::Api* unanswered = link.AbandonCalls();
    if (unanswered == nullptr) continue;
    settings_.errors->Count(unanswered->name, Name(kafka::Error::kTimedOut));
    log::Warn("a broker's answers did not all come in time, so some are left for the next poll",
              {{"cluster", settings_.errors->Cluster()}, {"id", IdText(id)}});
  }
}

void ClusterClient::AwaitQuietly(Instant deadline) {
  loop_.RunUntil(deadline, [this] { return !IsBusy(); });
  for (auto& [id, link] : links_) link.AbandonCalls();
}

bool ClusterClient::IsBusy() const {
  return std::ranges::any_of(links_, [](const auto& link) { return link.second.IsBusy(); });
}

bool ClusterClient::CanAsk(Maybe<BrokerId> broker) const {
  const auto link = broker ? links_.find(*broker) : links_.end();
  return link != links_.end() && link->second.Health() != BrokerHealth::kDown;
}

Maybe<BrokerId> ClusterClient::AnyUp() const {
  for (const auto& [id, link] : links_) {
    if (link.Health() == BrokerHealth::kUp) return id;
  }
  return std::nullopt;
}

void ClusterClient::Advance(Duration listened) {
  for (auto& [id, link] : links_) {
    const std::uint64_t before = link.Answers();
    link.Advance(loop_.Now(), listened);
    answers_ += link.Answers() - before;
  }
}

Instant ClusterClient::NextDue(Instant now) const {
  Instant due = Instant::max();
  for (const auto& [id, link] : links_) due = std::min(due, link.NextDue(now));
  return due;
}

}  // namespace lagwatch::poll
