#include "kafka/records/next_record_finder.h"

#include <map>

#include "kafka/records/fetcher.h"

namespace lagwatch::kafka {
namespace {

class LibraryRecordFinder final : public NextRecordFinder {
 public:
  explicit LibraryRecordFinder(Fetcher fetcher) : fetcher_(std::move(fetcher)) {}

  std::vector<std::string> Answer(std::span<Question* const> questions, Instant deadline) override {
    std::map<std::pair<std::string_view, PartitionId>, Question*> open;
    for (Question* question : questions) {
      open[{question->topic, question->partition}] = question;
      fetcher_.Start(question->topic.ToString(), question->partition, question->from);
    }

    std::vector<std::string> denied;
    std::vector<const Question*> closed;
    const auto read = [&](const rd_kafka_message_t& message) {
      if (message.rkt == nullptr) return;
      const auto entry = open.extract({rd_kafka_topic_name(message.rkt), message.partition});
      if (!entry) return;
      Question& question = *entry.mapped();
      closed.push_back(&question);
      if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        question.answered = true;
        question.offset = Offset{message.offset};
      } else if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        question.answered = true;
        question.searched_to = Offset{message.offset};
      } else if (IsDenied(message)) {
        denied.emplace_back(question.topic);
      }
    };
    while (!open.empty() && SteadyNow() < deadline) {
      fetcher_.Receive(deadline, read);
      for (const Question* question : closed)
        fetcher_.Stop(question->topic.ToString(), question->partition);
      closed.clear();
    }
    fetcher_.StopAll();
    return denied;
  }

  std::optional<ConnectionError> TryConnecting(Instant deadline) override {
    const Handle& handle = fetcher_.GetHandle();
    const rd_kafka_metadata_t* brokers = nullptr;
    const auto error = rd_kafka_metadata(handle.Get(), /*all_topics=*/0, nullptr, &brokers,
                                         Millis(deadline - SteadyNow()));
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
      rd_kafka_metadata_destroy(brokers);
      return std::nullopt;
    }
    handle.Serve();
    return handle.LastError().value_or(ConnectionError{Step::kAnswer, rd_kafka_err2str(error)});
  }

 private:
  Fetcher fetcher_;
};

}  // namespace

Session::Opened<NextRecordFinder> OpenNextRecordFinder(const ReaderSettings& settings) {
  // A broker sends one whole batch however low the limit, and fetching pauses while any is queued.
  // That pause and a wait at a log's end hold up the other partitions too, so both are short.
  auto fetcher = Fetcher::Open(settings, {{"isolation.level", "read_committed"},
                                          {"max.partition.fetch.bytes", "16384"},
                                          {"fetch.wait.max.ms", "1"},
                                          {"fetch.queue.backoff.ms", "1"},
                                          {"queued.min.messages", "1"}});
  if (!fetcher) return std::unexpected(fetcher.error());
  return std::make_unique<LibraryRecordFinder>(std::move(*fetcher));
}

}  // namespace lagwatch::kafka
