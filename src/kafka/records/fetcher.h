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

// Fetches records through librdkafka, which retries by itself. One thread may call Start and Stop
// while another calls Receive. Interrupt is safe from any thread.
class Fetcher {
 public:
  // A record, an error, or the news that a partition has been read to its end.
  using Handler = std::function<void(const rd_kafka_message_t&)>;

  // `tuning` holds librdkafka properties. It does not wait for a broker. The error says why the
  // library cannot start.
  static std::expected<Fetcher, std::string> Open(const ReaderSettings& settings,
                                                  Properties tuning);
  Fetcher(Fetcher&&) noexcept;
  ~Fetcher();  // Does not wait for the brokers.

  // A partition that cannot be started just gives no records.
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

// Whether `message` is an authorization error.
bool IsDenied(const rd_kafka_message_t& message);

}  // namespace lagwatch::kafka
