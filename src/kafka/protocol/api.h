// What all requests have in common. Each request type has a `kApi`, a `Layout` and a `Response`.
// None of them changes anything in a cluster. Encoding and decoding keep no state, and are safe
// from any thread.
#pragma once

#include <cstdint>
#include <expected>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/error.h"
#include "kafka/protocol/wire.h"

namespace lagwatch::kafka {

// A kind of request, and the versions of it that lagwatch speaks.
struct Api {
  std::int16_t key = 0;
  std::string_view name;
  std::int16_t oldest = 0;
  std::int16_t newest = 0;
  std::int16_t first_flexible = std::numeric_limits<std::int16_t>::max();

  [[nodiscard]] constexpr bool IsFlexible(std::int16_t version) const {
    return version >= first_flexible;
  }
};

// How most messages group their partitions.
template <typename Partition>
struct TopicOf {
  String name;
  std::vector<Partition> partitions;

  void Layout(this auto& self, auto& wire) {
    wire.Field(self.name);
    wire.Field(self.partitions);
  }
};

// The body of a request or response of `api`.
template <typename Message>
std::string Encode(const Api& api, std::int16_t version, const Message& message) {
  std::string body;
  Writer(body, version, api.IsFlexible(version)).Field(message);
  return body;
}

// The result points into `body`. The error is kMalformedAnswer or kAnswerTooLarge.
template <typename Message>
Result<Message> Decode(const Api& api, std::int16_t version, std::string_view body) {
  Reader reader(body, version, api.IsFlexible(version));
  Message message;
  reader.Field(message);
  if (reader.Good()) return message;
  const bool too_large = reader.GetState() == Reader::State::kTooLarge;
  return std::unexpected(too_large ? Error::kAnswerTooLarge : Error::kMalformedAnswer);
}

// What pairs a response with its request.
struct RequestHeader {
  const Api* api = nullptr;
  std::int16_t version = 0;
  std::int32_t correlation_id = 0;
};

// A request as it crosses the network: its size, its header and `body`.
std::string FrameRequest(const RequestHeader& header, std::string_view client_id,
                         std::string_view body);

// What follows the header in `response`, which is without its size. None if it is not the response
// to `request`.
std::optional<std::string_view> ResponseBody(const RequestHeader& request,
                                             std::string_view response);

}  // namespace lagwatch::kafka
