#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/requests.h"
#include "model/sample.h"
#include "poll/round.h"

namespace lagwatch::poll {

// The topics that are watched, with their leaders and offsets. A topic is watched because the
// cluster lists it or because a watched group reads it, and is dropped when a broker says that it
// does not exist.
class TopicDirectory {
 public:
  void BeginPoll(const Round& round);
  // Takes in every topic name in the cluster.
  void Survey(const Round& round, const std::vector<std::string>& names);
  // Notes that a watched group reads `name`. True if this poll has not yet described it.
  bool Reference(const Round& round, const std::string& name);
  // The same for every topic of a group. Either may be null.
  bool Reference(const Round& round, const Commits* commits, const Membership* membership);

  // Each of these queues requests for the watched topics that have not had them in this poll.
  void Describe(const Round& round, BrokerId informant);
  void ReadStarts(const Round& round);
  void ReadEnds(const Round& round);

  // Null while __consumer_offsets does not exist or cannot be seen.
  [[nodiscard]] const TopicSample* OffsetsTopic() const;
  // Its number of partitions, or else Kafka's default.
  [[nodiscard]] PartitionId OffsetsPartitions() const;
  // The smallest topic known to be allowed, as brokers log each refusal; else __consumer_offsets.
  [[nodiscard]] std::string_view CheapestToDescribe() const;
  // False only if the cluster is known never to have had a share group.
  [[nodiscard]] bool MayHaveShareGroups() const { return may_have_share_groups_; }
  // Every partition that a watched group could report, or none if some are not known.
  [[nodiscard]] std::vector<kafka::TopicPartition> AllPartitions(const Round& round) const;
  [[nodiscard]] const std::set<BrokerId>& AbsentBrokers() const { return absent_brokers_; }

  // The topics for this poll's sample.
  std::vector<TopicSample> Conclude(const Round& round);

 private:
  struct Entry {
    TopicSample sample;
    bool listed = false;   // Watched for its own sake.
    bool missing = false;  // A broker says that it does not exist, or may not be described.
    // The last poll in which each happened.
    std::int64_t referenced = -1;
    std::int64_t answered = -1;
    std::int64_t starts_asked = -1;
  };

  Entry& Find(const std::string& name);
  [[nodiscard]] static bool Watched(const Round& round, const Entry& entry);
  void Apply(const Round& round, const std::string& name,
             kafka::Result<kafka::TopicLayout>& layout);

  std::map<std::string, Entry, std::less<>> topics_;
  std::set<BrokerId> absent_brokers_;
  std::int64_t absent_in_poll_ = -1;
  std::int64_t surveyed_ = -1;
  bool may_have_share_groups_ = true;
};

}  // namespace lagwatch::poll
