#pragma once

#include <cstdint>
#include <expected>
#include <string>

namespace lagwatch::kafka {

// A broker's refusal, or the client library's failure to get an answer.
class Error {
 public:
  enum class Kind : std::uint8_t {
    kOther,
    kDenied,  // A right is missing.
    kNoSuchTopic,
    kMoved,         // Another broker leads or coordinates now, or none does yet.
    kDisconnected,  // The connection broke.
    kTimedOut,
  };

  explicit Error(int code) : code_(code) {}  // A rd_kafka_resp_err_t.
  static Error TimedOut();

  [[nodiscard]] Kind GetKind() const;
  [[nodiscard]] bool Is(Kind kind) const { return GetKind() == kind; }
  // Kafka's own name, such as NOT_COORDINATOR. There are few, so it can be a label.
  [[nodiscard]] std::string Name() const;

 private:
  int code_;
};

template <typename T>
using Result = std::expected<T, Error>;

}  // namespace lagwatch::kafka
