#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "config/settings.h"
#include "kafka/requests.h"
#include "poll/faults.h"
#include "poll/pipeline.h"

namespace lagwatch::poll {

// What every step of one poll works with.
struct Round {
  const config::Cluster& settings;
  Pipeline& pipeline;
  Faults& faults;
  Instant due;  // After this the poll would be late.

  [[nodiscard]] std::int64_t Number() const { return faults.PollNumber(); }
  [[nodiscard]] bool ListsCluster() const { return settings.scope.group_names.empty(); }
  // If every broker is slow, a poll with gaps that are flagged beats a page that silently ages.
  void Drain() const {
    const config::Poll& poll = settings.poll;
    pipeline.Drain(due, SteadyNow() + std::max(poll.stale_after / 2, 5 * poll.timeout));
  }
};

// A request may take this long, because it can wait behind a whole window of others.
inline Duration RequestTimeout(const config::Poll& poll) { return poll.timeout * 5 / 2; }

// Asks about `topics` in requests of a size that the client library handles well.
template <typename Request>
void SendForTopics(Pipeline& pipeline, Faults& faults, BrokerId broker,
                   std::span<const std::string> topics,
                   const std::function<void(typename Request::Answer::value_type&)>& done) {
  constexpr std::size_t kTopicsPerRequest = 200;
  while (!topics.empty()) {
    const auto chunk = topics.first(std::min(topics.size(), kTopicsPerRequest));
    topics = topics.subspan(chunk.size());
    pipeline.Send(broker, Request{{chunk.begin(), chunk.end()}}, [&faults, done](auto answer) {
      if (!answer) return faults.Report(Request::kName, answer.error());
      for (auto& entry : *answer) done(entry);
    });
  }
}

// Gathers offset look-ups into requests for each leader. `Slot` says where a result belongs.
template <typename Slot>
class OffsetBatch {
 public:
  using Done = std::function<void(const Slot&, const kafka::FoundOffset&, Instant answered)>;

  OffsetBatch(Pipeline& pipeline, Faults& faults, kafka::ListOffsets::Target target, Done done)
      : pipeline_(pipeline), faults_(faults), target_(target), done_(std::move(done)) {}
  OffsetBatch(const OffsetBatch&) = delete;
  OffsetBatch& operator=(const OffsetBatch&) = delete;
  // Sends what is left.
  ~OffsetBatch() {
    for (auto& [leader, open] : open_) Flush(leader, open);
  }

  // A partition without a leader is skipped, as it would hold up its whole request.
  void Add(Maybe<BrokerId> leader, const kafka::ListOffsets::Query& query, Slot slot) {
    if (!leader) return;
    Open& open = open_[*leader];
    open.queries.push_back(query);
    open.slots.push_back(slot);
    if (open.slots.size() == kPartitionsPerRequest) Flush(*leader, open);
  }

 private:
  static constexpr std::size_t kPartitionsPerRequest = 100;

  struct Open {
    std::vector<kafka::ListOffsets::Query> queries;
    std::vector<Slot> slots;
  };

  void Flush(BrokerId leader, Open& open) {
    if (open.slots.empty()) return;
    auto take = [&faults = faults_, done = done_,
                 slots = std::exchange(open.slots, {})](auto answer) {
      if (!answer) return faults.Report(kafka::ListOffsets::kName, answer.error());
      const Instant answered = SteadyNow();
      for (std::size_t i = 0; i < std::min(slots.size(), answer->size()); ++i) {
        if (const auto& found = (*answer)[i]) {
          done(slots[i], *found, answered);
        } else {
          faults.Report(kafka::ListOffsets::kName, found.error());
        }
      }
    };
    pipeline_.Send(leader, kafka::ListOffsets{target_, std::exchange(open.queries, {})},
                   std::move(take));
  }

  Pipeline& pipeline_;
  Faults& faults_;
  kafka::ListOffsets::Target target_;
  Done done_;
  std::map<BrokerId, Open> open_;
};

}  // namespace lagwatch::poll
