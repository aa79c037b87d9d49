#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kafka/requests.h"
#include "model/sample.h"
#include "poll/limits.h"
#include "poll/outside_groups.h"
#include "poll/round.h"
#include "poll/topic_directory.h"

namespace lagwatch::poll {

// What the poller remembers of a group. Numbers of polls say when something last happened.
struct KnownGroup {
  // Which request can show that the group is still there.
  enum class Family : std::uint8_t {
    kUnsure,
    kConsumers,  // ListGroups names it and DescribeGroup describes it.
    kForeign,    // A classic group of something else; only the survey describes it.
    kOpaque,     // A streams or share group; only the survey names it.
  };

  Family family = Family::kUnsure;
  std::string protocol;  // Empty while it is not known for sure.
  Maybe<BrokerId> coordinator;
  PartitionId log_partition = 0;
  std::int64_t discovered = 0;
  std::int64_t listed = -1;
  GroupState listed_state = GroupState::kUnknown;

  std::shared_ptr<const Commits> commits;
  std::int64_t commits_read = -1;
  Maybe<BrokerId> commits_from;
  std::int32_t answers_doubted = 0;  // From a successor of `commits_from`.
  bool denied = false;

  std::shared_ptr<const Membership> membership;
  std::int64_t membership_read = -1;
  std::int64_t found_absent = -1;  // Its coordinator knows no such consumer group.
  // The survey's fingerprint of the members, and the one that `membership` is known to match.
  std::optional<std::size_t> fingerprint;
  std::optional<std::size_t> described_fingerprint;
  std::size_t surveyed_members = 0;

  // In __consumer_offsets: the group's last record, and how far `commits` is sure to reflect it.
  Maybe<Offset> last_record;
  Maybe<Offset> commits_cover;
};

using KnownGroups = std::map<std::string, KnownGroup, std::less<>>;

// Every broker's answer to ListGroups, and the survey if one has come in.
struct GroupListings {
  std::map<BrokerId, std::vector<kafka::GroupListing>> by_broker;
  std::optional<kafka::GroupSurvey> survey;
  bool survey_is_fresh = false;  // It was made in this poll.
};

// Decides which groups are watched. A group that a listing leaves out stays until its coordinator
// confirms that it is gone.
class GroupDirectory {
 public:
  void Update(const Round& round, const TopicDirectory& topics, GroupListings listings);
  KnownGroups& Groups() { return groups_; }

  // The groups for this poll's sample, by name.
  std::vector<Candidate> Conclude(const Round& round, const TopicDirectory& topics,
                                  const OutsideGroups& outside);
  // How many this poll did not ask about, because of the cap on groups.
  [[nodiscard]] std::size_t Dropped() const { return dropped_; }

 private:
  KnownGroup* Admit(const Round& round, const std::string& name, bool has_members);
  void TakeSurvey(const Round& round, GroupListings& listings);
  void EnforceGroupCap(const Round& round);
  [[nodiscard]] bool Gone(const Round& round, const KnownGroup& group) const;

  KnownGroups groups_;
  std::optional<config::Scope> scope_;
  PartitionId log_partitions_ = 0;
  std::int64_t surveyed_ = -1;    // The last poll that had a survey.
  bool survey_is_proof_ = false;  // It was fresh and complete.
  std::size_t dropped_ = 0;
};

}  // namespace lagwatch::poll
