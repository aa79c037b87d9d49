#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kafka/requests.h"
#include "poll/broker_directory.h"
#include "poll/group_directory.h"
#include "poll/offsets_log.h"
#include "poll/round.h"
#include "poll/topic_directory.h"

namespace lagwatch::poll {

// Asks each group's coordinator for its commits and, where they may have changed, its members.
// It lives for one poll.
class GroupReader {
 public:
  GroupReader(const Round& round, const BrokerDirectory& brokers, const TopicDirectory& topics,
              const OffsetsLog& log)
      : round_(round), brokers_(brokers), topics_(topics), log_(log) {}

  // Both only queue requests.
  void ReadAll(KnownGroups& groups);
  void ReadAgain(KnownGroups::value_type& group);

 private:
  using Group = KnownGroups::value_type;

  void Read(Group& group);
  [[nodiscard]] Maybe<BrokerId> LogLeader(const KnownGroup& group) const;
  void Search(Group& group, Maybe<BrokerId> tried);
  void Fetch(Group& group, BrokerId broker, bool may_search);
  bool FetchInPieces(Group& group, BrokerId broker);
  [[nodiscard]] bool MayBeBehind(const KnownGroup& group, BrokerId broker) const;
  void Accept(Group& group, BrokerId broker, Commits commits);
  void Fail(Group& group, BrokerId broker, const kafka::Error& error, bool may_search);
  void ReadMembers(Group& group, BrokerId broker);
  void AcceptMembers(KnownGroup& group, kafka::GroupDescription description) const;

  const Round& round_;
  const BrokerDirectory& brokers_;
  const TopicDirectory& topics_;
  const OffsetsLog& log_;
  std::optional<std::vector<kafka::TopicPartition>> all_partitions_;
};

}  // namespace lagwatch::poll
