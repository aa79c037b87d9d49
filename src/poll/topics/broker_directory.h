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

// Finds the cluster's brokers, picks the one to ask for metadata, and logs when a broker stops or
// starts answering. For the cluster's thread.
class BrokerDirectory {
 public:
  // The first step of a poll: reads the metadata, and gives the poll's client the list of brokers.
  // It starts again from the bootstrap servers if the known brokers fail, or answer
  // REBOOTSTRAP_REQUIRED. None if nobody gave a usable answer. Blocks, within the poll's deadline.
  std::optional<ClusterMetadata> Refresh(const PollContext& poll, TopicChoice topics);

  // The broker that answered this poll's Refresh. It is the same one for as long as it answers,
  // because brokers learn of changes at different times.
  [[nodiscard]] Maybe<BrokerId> MetadataBroker() const { return metadata_broker_; }

  // The brokers for this poll's sample. `absent` are those that hold replicas but that the cluster
  // does not list. They are in the sample too, as down.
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
