// The requests that lagwatch sends, each with the type of its answer. All of them only read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/error.h"
#include "model/group.h"
#include "model/question.h"
#include "model/sample.h"
#include "model/units.h"

namespace lagwatch::kafka {

// The library crashes if the answer names no broker, as a fenced broker's may. Send this only
// upon the answer to a Ping: if that named no broker, the library has none to send this to.
struct DescribeCluster {
  static constexpr std::string_view kName = "Metadata";
  using Answer = std::vector<Broker>;
};

struct TopicLayout {
  TopicId id{};
  std::vector<Placement> partitions;
  std::vector<BrokerId> absent_brokers;  // Hold replicas, but the cluster does not list them.
};

// The library's cost is quadratic in the number of topics.
struct DescribeTopics {
  static constexpr std::string_view kName = "Metadata";
  using Answer = std::vector<std::pair<std::string, Result<TopicLayout>>>;

  std::vector<std::string> topics;
};

// Finds out whether a broker answers. The topic need not exist, nor be allowed.
inline DescribeTopics Ping(std::string_view topic = kOffsetsTopic) {
  return {{std::string(topic)}};
}

struct DescribeRetention {
  static constexpr std::string_view kName = "DescribeConfigs";
  using Answer = std::vector<std::pair<std::string, Result<Retention>>>;

  std::vector<std::string> topics;
};

struct GroupListing {
  std::string name;
  std::string_view protocol;  // One of the model's constants.
  GroupState state = GroupState::kUnknown;
};

// The groups that one broker coordinates. The library leaves out all but consumer groups.
struct ListGroups {
  static constexpr std::string_view kName = "ListGroups";
  using Answer = std::vector<GroupListing>;
};

struct GroupDescription {
  std::string_view protocol;  // One of the model's constants.
  // Null if there is no such consumer group, as for a streams or share group.
  std::shared_ptr<const Membership> membership;
};

struct DescribeGroup {
  static constexpr std::string_view kName = "DescribeGroups";
  using Answer = GroupDescription;

  std::string group;
};

struct TopicPartition {
  const std::string* topic = nullptr;  // Must live until the request has been sent.
  PartitionId partition = 0;
};

// The library's cost is quadratic in the size of the answer.
struct FetchCommits {
  static constexpr std::string_view kName = "OffsetFetch";
  using Answer = Commits;

  std::string group;
  std::vector<TopicPartition> partitions;  // Empty for all.
};

struct FoundOffset {
  Maybe<Offset> offset;
  std::optional<WallTime> timestamp;
};

// For partitions of one leader, each named once. The library's cost is quadratic in their number.
struct ListOffsets {
  static constexpr std::string_view kName = "ListOffsets";
  using Answer = std::vector<Result<FoundOffset>>;  // In the order of `queries`.

  enum class Target : std::uint8_t { kStart, kEnd, kStable, kTime };
  struct Query {
    TopicPartition where;
    WallTime time;
  };

  Target target = Target::kEnd;
  std::vector<Query> queries;
};

// Everything in the cluster, as any broker tells it.
struct TopicSurvey {
  std::vector<Broker> brokers;
  std::vector<std::string> topics;
};

// A group of any kind, described in the classic protocol's terms.
struct SurveyedGroup {
  std::string name;
  BrokerId coordinator{};
  bool classic = false;  // If not, nothing below is known.
  GroupState state = GroupState::kUnknown;
  std::size_t member_count = 0;
  std::size_t fingerprint = 0;  // Changes with the state, the members or their assignments.
  // Only for groups that are not of consumers, such as Connect workers.
  std::string foreign_protocol;
  std::shared_ptr<const Membership> foreign_membership;
};

struct GroupSurvey {
  std::vector<SurveyedGroup> groups;
  bool complete = false;
};

}  // namespace lagwatch::kafka
