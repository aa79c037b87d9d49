#include "kafka/peeker.h"

#include <map>

#include "kafka/fetcher.h"

namespace lagwatch::kafka {

std::expected<std::unique_ptr<Peeker>, std::string> Peeker::Open(const std::string& cluster,
                                                                 const Credentials& credentials,
                                                                 Duration timeout) {
  // A broker sends one whole batch however low the limit, and fetching pauses while any is queued.
  return Fetcher::Open(cluster, credentials, timeout,
                       {{"isolation.level", "read_committed"},
                        {"max.partition.fetch.bytes", "16384"},
                        {"fetch.wait.max.ms", "10"},
                        {"queued.min.messages", "1"}})
      .transform(
          [](auto fetcher) { return std::unique_ptr<Peeker>(new Peeker(std::move(fetcher))); });
}

Peeker::Peeker(std::unique_ptr<Fetcher> fetcher) : fetcher_(std::move(fetcher)) {}

Peeker::~Peeker() = default;

std::vector<std::string> Peeker::Answer(std::span<Question* const> questions, Instant deadline) {
  std::map<std::pair<std::string_view, PartitionId>, Question*> open;
  for (Question* question : questions) {
    open[{question->topic, question->partition}] = question;
    fetcher_->Start(question->topic, question->partition, question->from);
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
    } else if (Error(message.err).Is(Error::Kind::kDenied)) {
      denied.push_back(question.topic);
    }
  };
  while (!open.empty() && SteadyNow() < deadline) {
    fetcher_->Receive(deadline, read);
    for (const Question* question : std::exchange(closed, {})) {
      fetcher_->Stop(question->topic, question->partition);
    }
  }
  fetcher_->StopAll();
  return denied;
}

}  // namespace lagwatch::kafka
