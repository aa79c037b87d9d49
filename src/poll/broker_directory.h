#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "model/sample.h"
#include "poll/round.h"

namespace lagwatch::poll {

// The cluster's brokers, and the log's account of which of them answer.
class BrokerDirectory {
 public:
  void Update(const std::vector<Broker>& listed);

  [[nodiscard]] std::vector<BrokerId> Listed() const;
  // One to ask about the cluster. It is the same one for as long as it answers, because brokers
  // learn of changes at different times.
  [[nodiscard]] std::optional<BrokerId> Informant(const Pipeline& pipeline);

  // The brokers for this poll's sample. One that the cluster no longer lists stays, as down, for as
  // long as it is among the `absent` holders of replicas.
  std::vector<Broker> Conclude(const Round& round, const std::set<BrokerId>& absent);

 private:
  struct Entry {
    Broker broker;
    bool reported_down = false;
  };

  std::map<BrokerId, Entry> brokers_;
  std::optional<BrokerId> informant_;
};

}  // namespace lagwatch::poll
