#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "poll/client/broker_link.h"
#include "poll/client/event_loop.h"

namespace lagwatch::poll {

using BrokerAddresses = std::map<BrokerId, config::Address>;

// Sends requests to brokers by id, each at that broker's own pace. For the cluster's thread.
//
// The handler of a request that gets no answer is never run. So callers start from "not known", and
// let each answer improve on that.
class ClusterClient {
 public:
  // `loop` must outlive it.
  ClusterClient(EventLoop& loop, LinkSettings settings);
  ClusterClient(const ClusterClient&) = delete;
  ClusterClient& operator=(const ClusterClient&) = delete;
  ~ClusterClient();

  // A broker that stays at its address keeps its connection and its health. Any other loses its
  // connection and its requests, so no late answer of its own can reach a handler.
  void SetBrokers(const BrokerAddresses& brokers);
  [[nodiscard]] BrokerAddresses Addresses() const;

  // Only queues it; it is dropped if the broker is unknown or down. The names in `request` must
  // live until it is answered or abandoned.
  template <typename Request>
  void Send(BrokerId broker, Request request, Handler<Request> handler) {
    const auto link = links_.find(broker);
    if (link == links_.end()) return;
    link->second.Enqueue(std::make_unique<CallOf<Request>>(
        std::move(request), std::make_shared<const Handler<Request>>(std::move(handler))));
  }

  // Works until each request is answered, its broker is down, or `deadline` has come. It then
  // abandons the rest, so no handler is called afterwards. `linger` is as for EventLoop::RunUntil.
  void Await(Instant deadline, Duration linger = {});
  // The same, but running out of time is neither counted nor logged.
  void AwaitQuietly(Instant deadline);
  // Whether some request still awaits its answer.
  [[nodiscard]] bool IsBusy() const;

  [[nodiscard]] std::map<BrokerId, BrokerLink>& Links() { return links_; }
  [[nodiscard]] const std::map<BrokerId, BrokerLink>& Links() const { return links_; }
  // Whether `broker` is known and not down.
  [[nodiscard]] bool CanAsk(Maybe<BrokerId> broker) const;
  [[nodiscard]] Maybe<BrokerId> AnyUp() const;
  // How many answers have come, ever.
  [[nodiscard]] std::uint64_t Answers() const { return answers_; }

 private:
  friend class EventLoop;
  void Advance(Duration listened);
  [[nodiscard]] Instant NextDue(Instant now) const;

  EventLoop& loop_;
  const LinkSettings settings_;
  std::map<BrokerId, BrokerLink> links_;
  std::uint64_t answers_ = 0;
};

}  // namespace lagwatch::poll
