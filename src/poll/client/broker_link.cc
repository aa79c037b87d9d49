#include "poll/client/broker_link.h"

#include <algorithm>
#include <cassert>
#include <chrono>
#include <limits>
#include <utility>

#include "model/text.h"

namespace lagwatch::poll {
namespace {

using kafka::ConnectionError;
using kafka::Error;
using kafka::Step;
using std::chrono::seconds;

constexpr std::size_t kLargestWindow = 64;
// A call whose answer is too large is split into this many. Each try makes the broker build a huge
// answer, so the group or topic to blame must be found in few tries.
constexpr std::size_t kPartsOfLargeCall = 16;
constexpr std::size_t kLargestBatchDivisor = 256;
constexpr Duration kTimeToDoubleBatches = std::chrono::minutes(5);
constexpr Duration kLongestThrottle = seconds(60);
// Starting over would not hurry a slow name server or KDC, so such an attempt may go on this long.
constexpr Duration kLongestAttempt = seconds(30);

constexpr Duration kPingPause{500};
// Each refusal costs the broker work and a line in its log, or the name server a look-up.
constexpr Duration kPauseAfterRefusal = seconds(5);

}  // namespace

void BrokerLink::Enqueue(std::unique_ptr<Call> call) {
  if (health_ != BrokerHealth::kDown) waiting_.push_back(std::move(call));
}

void BrokerLink::Advance(Instant now, Duration listened) {
  while (connection_) {
    auto event = connection_->NextEvent();
    if (!event) break;
    std::visit([&](auto& news) { Handle(news, now); }, *event);
  }
  WatchSilence(now, listened);
  if (batch_divisor_ > 1 && now >= grow_batches_) {
    batch_divisor_ /= 2;
    grow_batches_ = now + kTimeToDoubleBatches;
  }
  if (WantsPing() && now >= ping_due_) {
    ping_due_ = now + kPauseAfterRefusal;
    waiting_.push_back(std::make_unique<CallOf<kafka::Metadata>>(kafka::Metadata{}, nullptr));
  }
  SendWaiting(now);
}

Instant BrokerLink::NextDue(Instant now) const {
  if (WantsPing()) return ping_due_;
  if (IsThrottled(now) && OldestCall() != nullptr) return throttled_until_;
  // A handler of another link's answer may have given it work since it last advanced.
  if (!IsWaitingForBroker()) return waiting_.empty() ? Instant::max() : now;
  // Wait in slices, so that a pause of this process can use up only a part of the silence limit.
  return now + std::clamp(settings_.silence_limit - silence_, Duration(1),
                          std::max(Duration(1), settings_.silence_limit / 4));
}

bool BrokerLink::IsBusy() const {
  const auto is_awaited = [](const std::unique_ptr<Call>& call) { return call->IsAwaited(); };
  return std::ranges::any_of(waiting_, is_awaited) ||
         std::ranges::any_of(in_flight_, is_awaited, &Sent::call);
}

void BrokerLink::DropUnsent() {
  std::erase_if(waiting_, [](const std::unique_ptr<Call>& call) { return call->IsAwaited(); });
}

const kafka::Api* BrokerLink::AbandonCalls() {
  if (!IsBusy()) return nullptr;
  const kafka::Api& last = (waiting_.empty() ? in_flight_.back().call : waiting_.back())->GetApi();
  DropUnsent();
  for (Sent& sent : in_flight_) sent.call->Abandon();
  return &last;
}

// The calls in flight go back to the head of the queue. They only read, so they may be sent twice.
void BrokerLink::Disconnect() {
  for (; !in_flight_.empty(); in_flight_.pop_back()) {
    std::unique_ptr<Call>& call = in_flight_.back().call;
    if (call->IsAwaited()) waiting_.push_front(std::move(call));
  }
  connection_.reset();
  versions_.reset();
  renew_login_ = Instant::max();
}

std::size_t BrokerLink::BatchSize(std::size_t usual) const {
  return std::max<std::size_t>(usual / batch_divisor_, 1);
}

std::optional<std::int16_t> BrokerLink::Version(const kafka::Api& api) const {
  return versions_ ? versions_->Negotiate(api) : std::nullopt;
}

void BrokerLink::Handle(kafka::Connection::Ready& ready, Instant now) {
  versions_ = std::move(ready.versions);
  if (!ready.session_lifetime) return;
  const Duration lifetime = std::min<Duration>(*ready.session_lifetime, std::chrono::days(365));
  // Never at once, so that each login serves a request at least.
  renew_login_ = now + std::max(lifetime * 4 / 5, Duration(1));
}

void BrokerLink::Handle(const kafka::Connection::Answer& answer, Instant now) {
  const Sent sent = TakeAnswered(now);
  Exchange exchange{.broker = id_, .asked = sent.time, .answered = now};
  const kafka::Result<Duration> throttle = sent.call->Complete(sent.version, answer.body, exchange);
  if (!throttle) {
    SplitOrFail(*sent.call, exchange);
  } else if (*throttle > Duration(0)) {
    const Duration wait = std::min(*throttle, kLongestThrottle);
    throttled_until_ = now + wait;
    settings_.errors->ReportThrottle(IdForLog(), wait);
  }
  Report(*sent.call, exchange);
}

void BrokerLink::Handle(kafka::Connection::TooLarge /*event*/, Instant now) {
  if (in_flight_.empty()) {
    Handle(ConnectionError{Step::kAnswer, "out of memory"}, now);
    return;
  }
  const Sent sent = TakeAnswered(now);
  Disconnect();
  Exchange exchange{.broker = id_, .asked = sent.time, .answered = now};
  SplitOrFail(*sent.call, exchange);
  Report(*sent.call, exchange);
}

void BrokerLink::Handle(const ConnectionError& error, Instant now) {
  const bool was_idle = versions_ && OldestCall() == nullptr;
  if (!was_idle) health_ = Next(health_, BrokerEvent::kConnectionFailed);
  if (!was_idle && health_ == BrokerHealth::kDown) GoDown(error, Error::kDisconnected, now);
  Disconnect();
}

BrokerLink::Sent BrokerLink::TakeAnswered(Instant now) {
  assert(!in_flight_.empty());
  Sent sent = std::move(in_flight_.front());
  in_flight_.pop_front();
  health_ = Next(health_, BrokerEvent::kAnswered);
  last_error_.reset();
  ++answers_;
  const bool prompt = now - sent.time <= settings_.silence_limit / 4;
  window_ = prompt ? std::min(window_ + 1, kLargestWindow) : std::max<std::size_t>(window_ / 2, 1);
  return sent;
}

void BrokerLink::SplitOrFail(Call& call, Exchange& exchange) {
  Call::Parts parts = call.Split(kPartsOfLargeCall);
  if (parts.empty()) {
    call.Fail(Error::kAnswerTooLarge, exchange);
    return;
  }
  ShrinkBatches(exchange.answered);
  PutFirst(std::move(parts));
}

void BrokerLink::ShrinkBatches(Instant now) {
  batch_divisor_ = std::min(4 * batch_divisor_, kLargestBatchDivisor);
  grow_batches_ = now + kTimeToDoubleBatches;
}

void BrokerLink::Report(const Call& call, const Exchange& exchange) const {
  for (const Error error : exchange.errors)
    settings_.errors->Report(call.GetApi().name, error, IdForLog());
}

// A bootstrap server's id is only its place in the list.
Maybe<BrokerId> BrokerLink::IdForLog() const {
  return settings_.role == LinkSettings::Role::kBootstrap ? std::nullopt : Maybe(id_);
}

void BrokerLink::WatchSilence(Instant now, Duration listened) {
  const std::uint64_t progress = connection_ ? connection_->Progress() : 0;
  const bool heard = progress != progress_;
  progress_ = progress;
  const bool excused = heard || !IsWaitingForBroker() || IsThrottled(now - listened);
  silence_ = excused ? Duration(0) : silence_ + listened;
  if (silence_ < settings_.silence_limit) return;

  const Step step = connection_->CurrentStep();
  if (health_ == BrokerHealth::kUp && !in_flight_.empty()) ShrinkBatches(now);
  health_ = Next(health_, BrokerEvent::kFellSilent);
  GoDown({step, "no answer within " + ReadableDuration(settings_.silence_limit)}, Error::kTimedOut,
         now);
  const bool may_be_others_fault = step == Step::kName || step == Step::kLogin;
  if (!may_be_others_fault || now - opened_ >= kLongestAttempt) Disconnect();
}

void BrokerLink::GoDown(ConnectionError cause, Error counted_as, Instant now) {
  assert(health_ == BrokerHealth::kDown);
  if (const Call* call = OldestCall())
    settings_.errors->Count(call->GetApi().name, Name(counted_as));
  ping_due_ = now + (cause.refused ? kPauseAfterRefusal : kPingPause);
  last_error_ = std::move(cause);
  silence_ = {};
  waiting_.clear();
  in_flight_.clear();
}

void BrokerLink::SendWaiting(Instant now) {
  if (waiting_.empty() || IsThrottled(now)) return;
  // A new connection is simpler than logging in again on the old one, and works for any principal.
  if (now >= renew_login_) {
    if (!in_flight_.empty()) return;
    Disconnect();
  }
  if (!connection_) {
    const bool is_bootstrap = settings_.role == LinkSettings::Role::kBootstrap;
    connection_ = settings_.session->Connect(address_, is_bootstrap);
    opened_ = now;
    progress_ = 0;
    silence_ = {};
  }
  // Wait until a quarter of the window is free, so that it is refilled in few writes.
  if (in_flight_.size() > window_ * 3 / 4) return;
  while (versions_ && !waiting_.empty() && in_flight_.size() < window_) SendFirst(now);
}

void BrokerLink::SendFirst(Instant now) {
  std::unique_ptr<Call> call = std::move(waiting_.front());
  waiting_.pop_front();
  const std::optional<std::int16_t> version = Version(call->GetApi());
  if (!version) {
    Exchange exchange{.broker = id_, .asked = now, .answered = now};
    call->Fail(Error::kUnsupportedVersion, exchange);
    Report(*call, exchange);
  } else if (!call->Fits(*version)) {
    PutFirst(call->Split(std::numeric_limits<std::size_t>::max()));
  } else {
    connection_->Send(call->GetApi(), *version, call->Encode(*version));
    in_flight_.push_back({std::move(call), *version, now});
  }
}

void BrokerLink::PutFirst(Call::Parts calls) {
  for (; !calls.empty(); calls.pop_back()) waiting_.push_front(std::move(calls.back()));
}

bool BrokerLink::IsWaitingForBroker() const {
  return connection_ && (!versions_ || !in_flight_.empty());
}

bool BrokerLink::WantsPing() const {
  return settings_.role == LinkSettings::Role::kPolling && health_ == BrokerHealth::kDown &&
         OldestCall() == nullptr;
}

const Call* BrokerLink::OldestCall() const {
  if (!in_flight_.empty()) return in_flight_.front().call.get();
  return waiting_.empty() ? nullptr : waiting_.front().get();
}

}  // namespace lagwatch::poll
