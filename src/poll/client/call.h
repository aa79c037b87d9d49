// A request on its way to a broker, together with what is to be done with the answer.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kafka/protocol/groups.h"
#include "kafka/protocol/topics.h"
#include "model/units.h"

namespace lagwatch::poll {

// One request's trip to a broker and back.
struct Exchange {
  BrokerId broker{};
  Instant asked;  // What the answer says was true at some time between these two.
  Instant answered;
  std::vector<kafka::Error> errors;

  // A handler calls this to have `error` counted and logged: once, however many groups or
  // partitions have it.
  void Note(kafka::Error error) {
    if (!std::ranges::contains(errors, error)) errors.push_back(error);
  }
};

// Gets the response, or why there can be none: kUnsupportedVersion, kMalformedAnswer or
// kAnswerTooLarge. If the request had to be split, it is called for each part. It runs inside
// EventLoop::RunUntil, and may send more requests but not wait for them. The response's strings are
// valid only during the call.
template <typename Request>
using Handler =
    std::function<void(const Request&, kafka::Result<typename Request::Response>&, Exchange&)>;

// A request and its handler, without their types, so that one queue can hold any kind.
class Call {
 public:
  using Parts = std::vector<std::unique_ptr<Call>>;

  virtual ~Call() = default;

  [[nodiscard]] virtual const kafka::Api& GetApi() const = 0;
  // Whether one request of `version` can hold all that it asks about.
  [[nodiscard]] virtual bool Fits(std::int16_t version) const = 0;
  // At most `count` calls that together ask the same. None if it cannot be divided.
  [[nodiscard]] virtual Parts Split(std::size_t count) const = 0;
  [[nodiscard]] virtual std::string Encode(std::int16_t version) const = 0;

  // Hands the answer to the handler, and returns the broker's throttle time. If the answer is too
  // large to decode, it does neither and returns that error.
  virtual kafka::Result<Duration> Complete(std::int16_t version, std::string_view body,
                                           Exchange& exchange) = 0;
  virtual void Fail(kafka::Error error, Exchange& exchange) = 0;

  // Drops the handler. The strings that the request points to may then be freed, so the call must
  // not be encoded or split again. It may still be completed or failed, which does nothing.
  virtual void Abandon() = 0;
  [[nodiscard]] virtual bool IsAwaited() const = 0;
};

// The groups or topics by which a request can be divided; null if it has none.
template <typename Request>
auto* SplittableListOf(Request& request) {
  if constexpr (requires { request.groups; }) {
    return &request.groups;
  } else if constexpr (std::is_same_v<std::remove_const_t<Request>, kafka::Metadata>) {
    return request.topics ? &*request.topics : nullptr;
  } else {
    return static_cast<std::vector<int>*>(nullptr);
  }
}

template <typename Request>
class CallOf final : public Call {
 public:
  using Response = Request::Response;

  // Without a handler it is abandoned from the start.
  CallOf(Request request, std::shared_ptr<const Handler<Request>> handler)
      : request_(std::move(request)), handler_(std::move(handler)) {}

  [[nodiscard]] const kafka::Api& GetApi() const override { return Request::kApi; }

  [[nodiscard]] bool Fits([[maybe_unused]] std::int16_t version) const override {
    if constexpr (requires { Request::kFirstWithManyGroups; })
      return version >= Request::kFirstWithManyGroups || request_.groups.size() == 1;
    return true;
  }

  [[nodiscard]] Parts Split(std::size_t count) const override {
    const auto* items = SplittableListOf(request_);
    if (items == nullptr || items->size() < 2 || !handler_) return {};
    const std::size_t share = ((items->size() - 1) / count) + 1;
    Parts parts;
    for (const auto some : *items | std::views::chunk(share)) {
      Request part;
      SplittableListOf(part)->assign(some.begin(), some.end());
      parts.push_back(std::make_unique<CallOf>(std::move(part), handler_));
    }
    return parts;
  }

  [[nodiscard]] std::string Encode(std::int16_t version) const override {
    assert(Fits(version));
    return kafka::Encode(Request::kApi, version, request_);
  }

  kafka::Result<Duration> Complete(std::int16_t version, std::string_view body,
                                   Exchange& exchange) override {
    auto response = kafka::Decode<Response>(Request::kApi, version, body);
    if (!response && response.error() == kafka::Error::kAnswerTooLarge)
      return std::unexpected(response.error());
    const Duration throttle(response ? response->throttle_time_ms : 0);
    if (handler_) (*handler_)(request_, response, exchange);
    return throttle;
  }

  void Fail(kafka::Error error, Exchange& exchange) override {
    kafka::Result<Response> failure = std::unexpected(error);
    if (handler_) (*handler_)(request_, failure, exchange);
  }

  void Abandon() override { handler_.reset(); }
  [[nodiscard]] bool IsAwaited() const override { return handler_ != nullptr; }

 private:
  Request request_;
  std::shared_ptr<const Handler<Request>> handler_;
};

}  // namespace lagwatch::poll
