#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "kafka/environment.h"
#include "poll/client/call.h"
#include "poll/error_tracker.h"

namespace lagwatch::poll {

enum class BrokerHealth : std::uint8_t {
  kUntried,
  kUp,       // It answered the last request.
  kSuspect,  // A connection has just broken. Brokers close idle ones, so that is no fault yet.
  kDown,     // It gets no work, and nobody waits for it, until it answers a ping.
};

enum class BrokerEvent : std::uint8_t { kAnswered, kConnectionFailed, kFellSilent, kRetryAllowed };

// The transitions of BrokerHealth.
constexpr BrokerHealth Next(BrokerHealth health, BrokerEvent event) {
  using enum BrokerHealth;
  switch (event) {
    case BrokerEvent::kAnswered:
      return kUp;
    case BrokerEvent::kConnectionFailed:
      return health == kSuspect || health == kDown ? kDown : kSuspect;
    case BrokerEvent::kFellSilent:
      return kDown;
    case BrokerEvent::kRetryAllowed:
      return health == kDown ? kSuspect : health;
  }
  return health;
}

// What all the links of one client have in common.
struct LinkSettings {
  enum class Role : std::uint8_t {
    kBootstrap,  // The ids are only places in the list of servers.
    kPolling,    // A broker that is down is pinged.
    kLookUps,    // Slow requests. A broker that is down stays so until AllowRetry.
  };

  std::shared_ptr<kafka::Session> session;
  ErrorTracker* errors = nullptr;
  Role role = Role::kPolling;
  Duration silence_limit{};  // How long a broker may stay silent while it owes an answer.
};

// The queue of calls for one broker, and the connection that carries them. It connects when it has
// work, and again when the connection breaks or its login runs out. It never blocks. For the
// cluster's thread.
class BrokerLink {
 public:
  // `settings` must outlive it.
  BrokerLink(const LinkSettings& settings, BrokerId id, config::Address address)
      : settings_(settings), id_(id), address_(std::move(address)) {}

  // Only queues it. If no answer comes, the call's handler is never run. If the broker is down, the
  // call is dropped at once.
  void Enqueue(std::unique_ptr<Call> call);

  // Handles the connection's events, which runs handlers, and sends what it can. `listened` is how
  // long the network was really waited for since the last call. Only that time counts as the
  // broker's silence, so that a pause of this process is not blamed on it.
  void Advance(Instant now, Duration listened);
  // When Advance is next due, even if the connection has no event.
  [[nodiscard]] Instant NextDue(Instant now) const;

  // Whether it has calls that someone waits for.
  [[nodiscard]] bool IsBusy() const;
  // Drops the calls that are still queued, except a ping. Those in flight may yet be answered.
  void DropUnsent();
  // Gives up every call, so that no handler runs afterwards. Returns the API of the last one, or
  // null if nobody was waiting for any.
  const kafka::Api* AbandonCalls();
  // Lets a broker that is down be asked once more, without waiting for a ping.
  void AllowRetry() { health_ = Next(health_, BrokerEvent::kRetryAllowed); }
  // Closes the connection. Calls in flight are queued again, and the next call opens a new one.
  void Disconnect();

  [[nodiscard]] const config::Address& GetAddress() const { return address_; }
  [[nodiscard]] BrokerHealth Health() const { return health_; }
  // Why it is down. None if it has answered since it last was.
  [[nodiscard]] const std::optional<kafka::ConnectionError>& LastError() const {
    return last_error_;
  }
  [[nodiscard]] std::uint64_t Answers() const { return answers_; }
  [[nodiscard]] bool IsThrottled(Instant now) const { return now < throttled_until_; }
  // How much of a `usual` batch to put in one request: less for a while after an answer has been
  // too slow or too large, or the same batch would fail at every poll. At least 1.
  [[nodiscard]] std::size_t BatchSize(std::size_t usual) const;
  // The version that would be sent. None if the broker lacks it, or is not connected.
  [[nodiscard]] std::optional<std::int16_t> Version(const kafka::Api& api) const;

 private:
  struct Sent {
    std::unique_ptr<Call> call;
    std::int16_t version = 0;
    Instant time;
  };

  void Handle(kafka::Connection::Ready& ready, Instant now);
  void Handle(const kafka::Connection::Answer& answer, Instant now);
  void Handle(kafka::Connection::TooLarge /*event*/, Instant now);
  void Handle(const kafka::ConnectionError& error, Instant now);
  Sent TakeAnswered(Instant now);
  void SplitOrFail(Call& call, Exchange& exchange);
  void ShrinkBatches(Instant now);
  void Report(const Call& call, const Exchange& exchange) const;
  void WatchSilence(Instant now, Duration listened);
  void GoDown(kafka::ConnectionError cause, kafka::Error counted_as, Instant now);
  void SendWaiting(Instant now);
  void SendFirst(Instant now);
  void PutFirst(Call::Parts calls);

  [[nodiscard]] Maybe<BrokerId> IdForLog() const;
  [[nodiscard]] bool IsWaitingForBroker() const;
  [[nodiscard]] bool WantsPing() const;
  [[nodiscard]] const Call* OldestCall() const;

  const LinkSettings& settings_;
  const BrokerId id_;
  const config::Address address_;

  BrokerHealth health_ = BrokerHealth::kUntried;
  std::optional<kafka::ConnectionError> last_error_;
  Instant ping_due_;
  std::uint64_t answers_ = 0;

  std::deque<std::unique_ptr<Call>> waiting_;
  std::deque<Sent> in_flight_;
  // The most requests to have in flight. A broker works through them in order, so whatever is in
  // flight when a step of the poll ends holds up the next step. So this is small while answers are
  // slow.
  std::size_t window_ = 4;
  Instant throttled_until_;
  std::size_t batch_divisor_ = 1;
  Instant grow_batches_;

  std::unique_ptr<kafka::Connection> connection_;
  std::optional<kafka::ApiVersions::Response> versions_;  // Set once `connection_` is ready.
  Instant opened_;
  Instant renew_login_ = Instant::max();
  std::uint64_t progress_ = 0;
  Duration silence_{};
};

}  // namespace lagwatch::poll
