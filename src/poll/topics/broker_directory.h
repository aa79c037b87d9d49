#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/sample.h"
#include "poll/poll_context.h"
#include "poll/topics/metadata.h"

namespace lagwatch::poll {

// Finds the cluster's brokers, picks the one to ask about the cluster, and keeps the log's account
// of which of them answer.
class BrokerDirectory {
 public:
  // The first step of a poll. It tells the poll's client of the brokers. It starts again from the
  // bootstrap servers if those that it knows fail or say so. None if nobody gave a usable answer.
  std::optional<ClusterMetadata> Refresh(const PollContext& poll, TopicChoice topics);

  // The broker that answered this poll's Refresh. It is the same one for as long as it answers,
  // because brokers learn of changes at different times.
  [[nodiscard]] Maybe<BrokerId> MetadataBroker() const { return metadata_broker_; }

  // The brokers for this poll's sample. One that the cluster no longer lists stays, as down, for as
  // long as it is among the `absent` holders of replicas.
  std::vector<Broker> Conclude(const PollContext& poll, const std::set<BrokerId>& absent);

  // Why no broker answers, as far as is known.
  [[nodiscard]] std::string CauseOfOutage(const PollContext& poll) const;

 private:
  struct Entry {
    std::string address;
    bool reported_down = false;
  };

  kafka::Result<ClusterMetadata> AskKnownBrokers(const PollContext& poll, TopicChoice topics);
  bool Bootstrap(const PollContext& poll);

  std::map<BrokerId, Entry> brokers_;
  Maybe<BrokerId> metadata_broker_;
  std::string bootstrap_error_;  // Of this poll's attempt, if there was one and it failed.
};

}  // namespace lagwatch::poll
