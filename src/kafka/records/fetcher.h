// Reads partitions without a group. Only kafka/records includes this.
#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string>

#include "kafka/error.h"
#include "kafka/records/handle.h"
#include "model/units.h"

namespace lagwatch::kafka {

class Fetcher {
 public:
  // A record, an error, or the news that a partition has been read to its end.
  using Handler = std::function<void(const rd_kafka_message_t&)>;

  static std::expected<Fetcher, std::string> Open(const ReaderSettings& settings,
                                                  Properties tuning);
  Fetcher(Fetcher&&) noexcept;
  ~Fetcher();  // Does not wait for the brokers.

  // One thread starts and stops, and may be another than the one that receives.
  void Start(const std::string& topic, PartitionId partition, Offset from);
  void Stop(const std::string& topic, PartitionId partition);
  void StopAll();

  // Hands over what has arrived, waiting for the first of it until `deadline` or Interrupt.
  void Receive(Instant deadline, Handler handler);
  void Interrupt();

  [[nodiscard]] const Handle& GetHandle() const;

 private:
  struct State;
  explicit Fetcher(std::unique_ptr<Handle> handle);

  std::unique_ptr<State> state_;
};

// Whether `message` is a broker's refusal for want of a right.
bool IsDenied(const rd_kafka_message_t& message);

}  // namespace lagwatch::kafka
