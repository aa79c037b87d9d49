#include "kafka/log_follower.h"

#include <algorithm>

#include "kafka/fetcher.h"
#include "kafka/offsets_record.h"
#include "kafka/tuning.h"

namespace lagwatch::kafka {
namespace {

// Far above what any cluster writes between two polls.
constexpr std::size_t kMaxNews = 500'000;

std::string_view View(const void* data, std::size_t size) {
  return {static_cast<const char*>(data), size};
}

}  // namespace

std::expected<std::unique_ptr<LogFollower>, std::string> LogFollower::Open(
    const std::string& cluster, const Credentials& credentials, Duration timeout, Duration delay) {
  return Fetcher::Open(cluster, credentials, timeout + delay,
                       {{"isolation.level", "read_uncommitted"},
                        {"fetch.wait.max.ms", std::to_string(Millis(delay))},
                        {"fetch.min.bytes", "65536"},
                        {"queued.min.messages", "1024"}})
      .transform([](auto fetcher) {
        return std::unique_ptr<LogFollower>(new LogFollower(std::move(fetcher)));
      });
}

LogFollower::LogFollower(std::unique_ptr<Fetcher> fetcher)
    : fetcher_(std::move(fetcher)), thread_([this](const std::stop_token& stop) {
        const std::stop_callback interrupt(stop, [this] { fetcher_->Interrupt(); });
        while (!stop.stop_requested()) {
          fetcher_->Receive(SteadyNow() + std::chrono::seconds(5),
                            [this](const rd_kafka_message_t& message) { Read(message); });
          advanced_.notify_all();
        }
      }) {}

LogFollower::~LogFollower() = default;

void LogFollower::Start(PartitionId partition, Offset from) {
  fetcher_->Start(std::string(kOffsetsTopic), partition, from);
}

void LogFollower::Await(const LogPositions& ends, Instant deadline) {
  std::unique_lock lock(mutex_);
  advanced_.wait_until(lock, deadline, [&] {
    return news_.failure || std::ranges::all_of(ends, [&](const auto& end) {
             const auto position = news_.positions.find(end.first);
             return position != news_.positions.end() && position->second >= end.second;
           });
  });
}

LogFollower::News LogFollower::Take() {
  const std::scoped_lock lock(mutex_);
  last_group_ = nullptr;
  return std::exchange(news_, News{.positions = news_.positions, .failure = news_.failure});
}

void LogFollower::Read(const rd_kafka_message_t& message) {
  const std::scoped_lock lock(mutex_);
  if (news_.failure) return;
  const Offset offset{message.offset};
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    news_.positions[message.partition] = offset;
    return;
  }
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    // The library retries the rest by itself, from where it was.
    const Error error(message.err);
    if (error.Is(Error::Kind::kDenied) || message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      news_.failure = error;
    }
    return;
  }
  if (news_.events.size() + news_.last_records.size() >= kMaxNews) {
    news_.failure = Error(RD_KAFKA_RESP_ERR__QUEUE_FULL);
    return;
  }
  news_.positions[message.partition] = offset + 1;

  const auto key = DecodeKey(View(message.key, message.key_len));
  if (!key) return;
  if (last_group_ == nullptr || last_group_->first != key->group) {
    last_group_ = &*news_.last_records.try_emplace(std::string(key->group)).first;
  }
  last_group_->second = offset;

  std::optional<std::string_view> value;
  if (message.payload != nullptr) value = View(message.payload, message.len);
  if (auto event = DecodeEpoch(*key, value)) {
    event->written = WallTime(Duration(rd_kafka_message_timestamp(&message, nullptr)));
    news_.events.push_back(std::move(*event));
  }
}

}  // namespace lagwatch::kafka
