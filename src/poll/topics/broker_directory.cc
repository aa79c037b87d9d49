#include "poll/topics/broker_directory.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "log/log.h"

namespace lagwatch::poll {
namespace {

using kafka::Error;

constexpr std::size_t kMostBrokersTried = 3;

// The brokers that are not down. Those that a quota holds back come last.
std::vector<BrokerId> BestFirst(const PollContext& poll, Maybe<BrokerId> usual) {
  const ClusterClient& client = poll.Client();
  std::vector<BrokerId> brokers;
  for (const auto& [id, link] : client.Links()) {
    if (client.CanAsk(id)) brokers.push_back(id);
  }
  std::ranges::stable_sort(brokers, std::greater(), [&, now = poll.Now()](BrokerId id) {
    const BrokerLink& link = client.Links().at(id);
    return std::tuple(!link.IsThrottled(now), id == usual, link.Health() == BrokerHealth::kUp);
  });
  return brokers;
}

// A broker that has lost touch with the controller goes on answering from its old view, in which it
// still leads and coordinates. So a second broker, the `witness`, is asked at the same time whether
// the first is still in the cluster.
kafka::Result<ClusterMetadata> AskWithWitness(const PollContext& poll, BrokerId broker,
                                              Maybe<BrokerId> witness, TopicChoice topics) {
  ClusterClient& client = poll.Client();
  const Instant deadline = poll.StepDeadline(0.4);
  bool fenced = false;
  if (witness && !client.Links().at(*witness).IsThrottled(poll.Now())) {
    client.Send<kafka::Metadata>(*witness, {}, [&](const auto&, auto& response, Exchange&) {
      const auto view = response.and_then(ToClusterMetadata);
      fenced = view && view->brokers.contains(*witness) && !view->brokers.contains(broker);
    });
  }
  auto metadata = ReadMetadata(client, broker, topics, deadline);
  if (fenced) return std::unexpected(Error::kLeaderNotAvailable);
  // Without the list of all topics, those that groups read are still asked for by name.
  if (!metadata && metadata.error() == Error::kAnswerTooLarge)
    return ReadMetadata(client, broker, std::span<const std::string>(), deadline);
  return metadata;
}

std::string FirstError(const ClusterClient& client) {
  for (const auto& [id, link] : client.Links()) {
    if (link.LastError()) return link.LastError()->Text();
  }
  return "";
}

std::optional<bool> IsUp(const BrokerLink& link) {
  if (link.LastError()) return false;
  if (link.Answers() > 0) return true;
  return std::nullopt;
}

}  // namespace

std::optional<ClusterMetadata> BrokerDirectory::Refresh(const PollContext& poll,
                                                        TopicChoice topics) {
  bootstrap_error_.clear();
  kafka::Result<ClusterMetadata> metadata = AskKnownBrokers(poll, topics);
  if (!metadata && Bootstrap(poll)) {
    // The broker means that the old connections lead to the wrong place.
    if (metadata.error() == Error::kRebootstrapRequired) {
      for (auto& [id, link] : poll.Client().Links()) link.Disconnect();
    }
    metadata = AskKnownBrokers(poll, topics);
  }
  if (!metadata) {
    metadata_broker_ = std::nullopt;
    return std::nullopt;
  }
  poll.Client().SetBrokers(metadata->brokers);
  return std::move(*metadata);
}

kafka::Result<ClusterMetadata> BrokerDirectory::AskKnownBrokers(const PollContext& poll,
                                                                TopicChoice topics) {
  const std::vector<BrokerId> brokers = BestFirst(poll, metadata_broker_);
  kafka::Result<ClusterMetadata> metadata = std::unexpected(Error::kDisconnected);
  for (std::size_t i = 0; i < std::min(brokers.size(), kMostBrokersTried); ++i) {
    const Maybe<BrokerId> witness = i + 1 < brokers.size() ? Maybe(brokers[i + 1]) : std::nullopt;
    metadata = AskWithWitness(poll, brokers[i], witness, topics);
    if (metadata) metadata_broker_ = brokers[i];
    if (metadata || metadata.error() == Error::kRebootstrapRequired) break;
  }
  return metadata;
}

// All the servers are asked at once, and the first usable answer counts.
bool BrokerDirectory::Bootstrap(const PollContext& poll) {
  ClusterClient& servers = poll.session.bootstrap;
  std::optional<ClusterMetadata> found;
  config::Address found_at;
  const Handler<kafka::Metadata> take = [&](const auto&, auto& response, Exchange& exchange) {
    kafka::Result<ClusterMetadata> metadata = response.and_then(ToClusterMetadata);
    if (!metadata) {
      bootstrap_error_ = "Metadata names no broker: " + Name(metadata.error());
      exchange.Note(metadata.error());
      return;
    }
    found = std::move(*metadata);
    found_at = servers.Links().at(exchange.broker).GetAddress();
  };
  for (auto& [id, link] : servers.Links()) {
    link.AllowRetry();
    servers.Send(id, kafka::Metadata{}, take);
  }
  poll.loop.RunUntil(poll.StepDeadline(0.6), [&] { return found || !servers.IsBusy(); });
  for (auto& [id, link] : servers.Links()) {
    // One that is down may still be waiting for its name server, and is left to finish.
    if (found || link.Health() != BrokerHealth::kDown) link.Disconnect();
    link.DropUnsent();
  }
  if (!found) {
    if (bootstrap_error_.empty()) bootstrap_error_ = FirstError(servers);
    return false;
  }

  bootstrap_error_.clear();
  ClusterClient& client = poll.Client();
  client.SetBrokers(found->brokers);
  const bool back_from_outage = !client.AnyUp();
  for (auto& [id, link] : client.Links()) {
    if (link.GetAddress() != found_at) continue;
    metadata_broker_ = id;
    if (back_from_outage) link.AllowRetry();
  }
  return true;
}

std::vector<Broker> BrokerDirectory::Conclude(const PollContext& poll,
                                              const std::set<BrokerId>& absent) {
  const auto& links = poll.Client().Links();
  std::erase_if(brokers_, [&](const auto& entry) {
    return !links.contains(entry.first) && !absent.contains(entry.first);
  });
  for (const BrokerId id : absent) brokers_.try_emplace(id);
  for (const auto& [id, link] : links) brokers_[id].address = link.GetAddress().Text();

  std::vector<Broker> brokers;
  for (auto& [id, entry] : brokers_) {
    const auto link = links.find(id);
    const bool listed = link != links.end();
    const std::optional<bool> up = listed ? IsUp(link->second) : false;
    brokers.push_back({.id = id, .address = entry.address, .up = up, .listed = listed});

    const log::Field cluster{"cluster", poll.errors.Cluster()};
    const log::Field number{"id", IdText(id)};
    const log::Field address{"address", entry.address};
    if (up == false) {
      entry.reported_down = true;
      const std::string cause =
          listed ? link->second.LastError()->Text() : "the cluster no longer lists it";
      log::Warn(
          "a broker does not answer; if it is running, check its advertised.listeners and your DNS",
          {cluster, number, address, {"cause", cause}});
    } else if (up && entry.reported_down) {
      entry.reported_down = false;
      log::Info("a broker answers again", {cluster, number, address});
    }
  }
  return brokers;
}

std::string BrokerDirectory::CauseOfOutage(const PollContext& poll) const {
  return bootstrap_error_.empty() ? FirstError(poll.Client()) : bootstrap_error_;
}

}  // namespace lagwatch::poll
