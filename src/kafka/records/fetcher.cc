#include "kafka/records/fetcher.h"

#include <map>
#include <set>
#include <utility>

#include "model/background.h"

namespace lagwatch::kafka {

struct Fetcher::State {
  struct Topic {
    Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> handle;
    std::set<PartitionId> started;
  };

  explicit State(std::unique_ptr<Handle> opened)
      : handle(std::move(opened)), queue(rd_kafka_queue_new(handle->Get())) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { StopAll(); }

  void StopAll() {
    for (const auto& [name, topic] : topics) {
      for (const PartitionId partition : topic.started)
        rd_kafka_consume_stop(topic.handle.get(), partition);
    }
    topics.clear();
  }

  std::unique_ptr<Handle> handle;
  Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue;
  std::map<std::string, Topic> topics;
};

std::expected<Fetcher, std::string> Fetcher::Open(const ReaderSettings& settings,
                                                  Properties tuning) {
  // The library spends about 500 bytes on each record that it holds, so it is given few at a time.
  tuning.insert({{"enable.partition.eof", "true"},
                 {"auto.offset.reset", "error"},
                 {"fetch.queue.backoff.ms", "5"},
                 {"fetch.max.bytes", "65536"},
                 {"message.max.bytes", "65536"}});  // May not exceed fetch.max.bytes.
  return Handle::Open(settings, std::move(tuning)).transform([](auto handle) {
    return Fetcher(std::move(handle));
  });
}

Fetcher::Fetcher(std::unique_ptr<Handle> handle)
    : state_(std::make_unique<State>(std::move(handle))) {}

Fetcher::Fetcher(Fetcher&&) noexcept = default;

Fetcher::~Fetcher() {
  if (state_) DestroyInBackground(std::move(state_));
}

void Fetcher::Start(const std::string& topic, PartitionId partition, Offset from) {
  State::Topic& entry = state_->topics[topic];
  if (!entry.handle)
    entry.handle.reset(rd_kafka_topic_new(state_->handle->Get(), topic.c_str(), nullptr));
  if (entry.handle &&
      rd_kafka_consume_start_queue(entry.handle.get(), partition, std::to_underlying(from),
                                   state_->queue.get()) == 0) {
    entry.started.insert(partition);
  }
}

void Fetcher::Stop(const std::string& topic, PartitionId partition) {
  State::Topic& entry = state_->topics[topic];
  if (entry.started.erase(partition) > 0) rd_kafka_consume_stop(entry.handle.get(), partition);
}

void Fetcher::StopAll() { state_->StopAll(); }

void Fetcher::Receive(Instant deadline, Handler handler) {
  const auto forward = [](rd_kafka_message_t* message, void* opaque) {
    (*static_cast<Handler*>(opaque))(*message);
  };
  rd_kafka_consume_callback_queue(state_->queue.get(), Millis(deadline - SteadyNow()), forward,
                                  &handler);
  state_->handle->Serve();
}

void Fetcher::Interrupt() { rd_kafka_queue_yield(state_->queue.get()); }

const Handle& Fetcher::GetHandle() const { return *state_->handle; }

bool IsDenied(const rd_kafka_message_t& message) {
  return IsDenied(static_cast<Error>(message.err));
}

}  // namespace lagwatch::kafka
