#include "kafka/records/log_follower.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include "kafka/records/fetcher.h"
#include "kafka/records/offsets_record.h"

namespace lagwatch::kafka {
namespace {

// Far above what any cluster writes between two polls.
constexpr std::size_t kMaxNews = 500'000;

std::string_view View(const void* data, std::size_t size) {
  return {static_cast<const char*>(data), size};
}

class LibraryLogFollower final : public LogFollower {
 public:
  explicit LibraryLogFollower(Fetcher fetcher)
      : fetcher_(std::move(fetcher)), thread_([this](const auto& stop) { Run(stop); }) {}

  void Start(PartitionId partition, Offset from) override {
    fetcher_.Start(std::string(kOffsetsTopic), partition, from);
  }

  void Await(const LogPositions& ends, Instant deadline) override {
    const auto is_read = [this](const auto& end) {
      const auto position = news_.positions.find(end.first);
      return position != news_.positions.end() && position->second >= end.second;
    };
    std::unique_lock lock(mutex_);
    advanced_.wait_until(lock, deadline,
                         [&] { return news_.failure || std::ranges::all_of(ends, is_read); });
  }

  News Take() override {
    const std::scoped_lock lock(mutex_);
    last_group_ = nullptr;
    return std::exchange(news_, News{.positions = news_.positions, .failure = news_.failure});
  }

 private:
  void Run(const std::stop_token& stop) {
    const std::stop_callback interrupt(stop, [this] { fetcher_.Interrupt(); });
    while (!stop.stop_requested()) {
      fetcher_.Receive(SteadyNow() + std::chrono::seconds(5),
                       [this](const rd_kafka_message_t& message) { Read(message); });
      advanced_.notify_all();
    }
  }

  void Read(const rd_kafka_message_t& message) {
    const std::scoped_lock lock(mutex_);
    if (news_.failure) return;
    const Offset offset{message.offset};
    // The library retries after any other error by itself, from where it was.
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      news_.positions[message.partition] = offset;
    } else if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      news_.failure = Error::kOffsetOutOfRange;
    } else if (IsDenied(message)) {
      news_.failure = Error::kTopicAuthorizationFailed;
    } else if (news_.events.size() + news_.groups.size() >= kMaxNews) {
      news_.failure = Error::kTooManyRecords;
    } else if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      news_.positions[message.partition] = offset + 1;
      ReadRecord(message);
    }
  }

  void ReadRecord(const rd_kafka_message_t& message) {
    const auto key = DecodeKey(View(message.key, message.key_len));
    if (!key) return;
    if (last_group_ == nullptr || *last_group_ != key->group)
      last_group_ = &*news_.groups.emplace(key->group).first;
    if (!HoldsEpoch(*key)) return;

    std::optional<std::string_view> value;
    if (message.payload != nullptr) value = View(message.payload, message.len);
    if (auto event = DecodeEpoch(*key, value)) {
      event->written = WallTime(Duration(rd_kafka_message_timestamp(&message, nullptr)));
      news_.events.push_back(std::move(*event));
    } else {
      news_.undecodable.emplace(key->group);
    }
  }

  Fetcher fetcher_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  News news_;
  // A group's commits come in runs, so most records need no look-up.
  const std::string* last_group_ = nullptr;
  std::jthread thread_;  // Last: it uses the rest.
};

}  // namespace

Session::Opened<LogFollower> OpenLogFollower(ReaderSettings settings, Duration delay) {
  settings.timeout += delay;
  // Larger fetches cost less for each record, and keep up over a long round trip.
  const int answer_limit =
      std::stoi(settings.login->GetCredentials().Property("receive.message.max.bytes"));
  const std::string size = std::to_string(std::clamp(answer_limit - 512, 64 << 10, 128 << 10));
  auto fetcher = Fetcher::Open(settings, {{"isolation.level", "read_uncommitted"},
                                          {"fetch.wait.max.ms", std::to_string(Millis(delay))},
                                          {"fetch.min.bytes", size},
                                          {"fetch.max.bytes", size},
                                          {"queued.min.messages", "4096"}});
  if (!fetcher) return std::unexpected(fetcher.error());
  try {
    return std::make_unique<LibraryLogFollower>(std::move(*fetcher));
  } catch (const std::system_error& error) {
    return std::unexpected(std::string("cannot start a thread: ") + error.what());
  }
}

}  // namespace lagwatch::kafka
