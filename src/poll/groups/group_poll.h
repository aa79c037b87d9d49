#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/candidate.h"
#include "poll/groups/group_directory.h"
#include "poll/groups/group_reader.h"
#include "poll/topics/topic_reader.h"

namespace lagwatch::poll {

// Reads the groups of one poll, and decides which answers to believe. A group that a listing leaves
// out stays until its coordinator confirms that it is gone. A group without a believed answer is
// sampled without commits. For the cluster's thread.
class GroupPoll {
 public:
  // Kafka must have written a record of the group since that time.
  struct Change {
    KnownGroups::iterator entry;
    Instant since;
  };

  struct Result {
    std::vector<Candidate> candidates;           // By name.
    std::vector<KnownGroups::iterator> entries;  // One for each candidate.
    std::vector<Change> changes;
    std::vector<std::string> absent;  // Named by --group, and not in Kafka.
    std::size_t dropped = 0;
  };

  GroupPoll(const PollContext& poll, GroupDirectory& directory, const KnownTopics& topics,
            Discovery discovery);

  // Call once the log starts have been read. Tells `topics` which ones the groups read. Blocks,
  // within the poll's deadline.
  Result Read(TopicReader& topics) &&;

 private:
  [[nodiscard]] GroupQuery QueryFor(const WatchedGroup& group) const;
  [[nodiscard]] bool NeedsDescribing(const WatchedGroup& group) const;
  void CheckNewCoordinators(TopicReader& topics);
  void ReadAll();
  void ReadAgain(const TopicNames& late_topics);
  [[nodiscard]] TopicNames TopicsRead() const;

  void AddToResult(const WatchedGroup& group, GroupAnswer& answer, Result& result);
  void NoteRefusals(KnownGroups::value_type& group, const GroupAnswer& answer) const;
  [[nodiscard]] CoordinatorTerm TermOf(const KnownGroup& known, BrokerId broker) const;
  bool Believe(KnownGroup& known, const GroupAnswer& answer) const;
  [[nodiscard]] CoordinatorEvidence::Log LogEvidence(const KnownGroup& known,
                                                     BrokerId broker) const;
  [[nodiscard]] bool IsGone(const WatchedGroup& group, const GroupAnswer& answer) const;
  [[nodiscard]] bool CannotExistYet(const KnownGroup& known, const GroupAnswer& answer) const;
  void TakeAnswer(const WatchedGroup& group, GroupAnswer& answer, GroupSample& sample,
                  Result& result) const;
  void TakeMembers(const WatchedGroup& group, GroupAnswer& answer, GroupSample& sample) const;

  const PollContext& poll_;
  GroupDirectory& directory_;
  const KnownTopics& topics_;
  const std::set<BrokerId> listed_all_;
  const GroupDirectory::Selection selection_;
  const Instant began_;
  kafka::LogPositions log_ends_;      // Read before the commits, if some coordinator is new.
  std::vector<GroupAnswer> answers_;  // One for each of `selection_`.
};

}  // namespace lagwatch::poll
