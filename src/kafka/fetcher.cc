#include "kafka/fetcher.h"

#include "kafka/tuning.h"

namespace lagwatch::kafka {

std::expected<std::unique_ptr<Fetcher>, std::string> Fetcher::Open(const std::string& cluster,
                                                                   const Credentials& credentials,
                                                                   Duration timeout,
                                                                   Properties tuning) {
  // The library spends about 500 bytes on each record that it holds, so it is given few at a time.
  tuning.insert({{"enable.partition.eof", "true"},
                 {"auto.offset.reset", "error"},
                 {"fetch.queue.backoff.ms", "5"},
                 {"fetch.max.bytes", "65536"},
                 {"message.max.bytes", "65536"}});  // May not exceed fetch.max.bytes.
  return Client::Open(cluster, credentials, Tuning(timeout, std::move(tuning)))
      .transform(
          [](auto client) { return std::unique_ptr<Fetcher>(new Fetcher(std::move(client))); });
}

Fetcher::~Fetcher() { StopAll(); }

void Fetcher::Start(const std::string& topic, PartitionId partition, Offset from) {
  Topic& entry = topics_[topic];
  if (!entry.handle)
    entry.handle.reset(rd_kafka_topic_new(client_->Handle(), topic.c_str(), nullptr));
  if (entry.handle && rd_kafka_consume_start_queue(entry.handle.get(), partition,
                                                   std::to_underlying(from), queue_.get()) == 0) {
    entry.started.insert(partition);
  }
}

void Fetcher::Stop(const std::string& topic, PartitionId partition) {
  Topic& entry = topics_[topic];
  if (entry.started.erase(partition) > 0) rd_kafka_consume_stop(entry.handle.get(), partition);
}

void Fetcher::StopAll() {
  for (const auto& [name, topic] : topics_) {
    for (const PartitionId partition : topic.started)
      rd_kafka_consume_stop(topic.handle.get(), partition);
  }
  topics_.clear();
}

void Fetcher::Receive(Instant deadline, Handler handler) {
  const auto forward = [](rd_kafka_message_t* message, void* opaque) {
    (*static_cast<Handler*>(opaque))(*message);
  };
  rd_kafka_consume_callback_queue(queue_.get(), Millis(deadline - SteadyNow()), forward, &handler);
  client_->Serve();
}

void Fetcher::Interrupt() { rd_kafka_queue_yield(queue_.get()); }

}  // namespace lagwatch::kafka
