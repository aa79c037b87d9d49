// Reads partitions without a group. Only the kafka layer includes this.
#pragma once

#include <expected>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "kafka/client.h"
#include "model/units.h"

namespace lagwatch::kafka {

class Fetcher {
 public:
  // A record, an error, or the news that a partition has been read to its end.
  using Handler = std::function<void(const rd_kafka_message_t&)>;

  static std::expected<std::unique_ptr<Fetcher>, std::string> Open(const std::string& cluster,
                                                                   const Credentials& credentials,
                                                                   Duration timeout,
                                                                   Properties tuning);
  ~Fetcher();

  // One thread starts and stops, and may be another than the one that receives.
  void Start(const std::string& topic, PartitionId partition, Offset from);
  void Stop(const std::string& topic, PartitionId partition);
  void StopAll();

  // Hands over what has arrived, waiting for the first of it until `deadline` or Interrupt.
  void Receive(Instant deadline, Handler handler);
  void Interrupt();

 private:
  struct Topic {
    Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> handle;
    std::set<PartitionId> started;
  };

  explicit Fetcher(std::unique_ptr<Client> client)
      : client_(std::move(client)), queue_(rd_kafka_queue_new(client_->Handle())) {}

  std::unique_ptr<Client> client_;
  Queue queue_;
  std::map<std::string, Topic> topics_;
};

}  // namespace lagwatch::kafka
