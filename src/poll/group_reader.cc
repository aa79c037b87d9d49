#include "poll/group_reader.h"

#include <algorithm>
#include <ranges>

namespace lagwatch::poll {
namespace {

using Family = KnownGroup::Family;
using ErrorKind = kafka::Error::Kind;

constexpr Right kDescribeGroup{"Describe", "group", "this group is not reported"};
constexpr Right kDescribeMembers{"Describe on every topic it reads", "group",
                                 "its members are not reported"};

// The client library takes about as long over 1,000 pairs of commits in one answer as over one
// partition that is asked for by name.
constexpr std::size_t kPairsPerNamedPartition = 1000;
constexpr std::size_t kPartitionsPerPiece = 200;

// By Kafka's defaults, a follower that holds the high watermark back is dropped within this time.
constexpr Duration kLongestCatchUp = std::chrono::seconds(45);

std::size_t CountCommits(const Commits& commits) {
  std::size_t count = 0;
  for (const TopicCommits& topic : commits) count += topic.commits.size();
  return count;
}

// The pieces are in order of topic and partition.
Commits Join(std::vector<Commits>& pieces) {
  Commits whole;
  for (TopicCommits& topic : pieces | std::views::join) {
    if (whole.empty() || whole.back().topic != topic.topic) {
      whole.push_back(std::move(topic));
    } else {
      whole.back().commits.append_range(topic.commits);
    }
  }
  return whole;
}

// Keeps the old object when nothing changed, so that later steps can tell at a glance.
template <typename T>
void Refresh(std::shared_ptr<const T>& kept, std::shared_ptr<const T> fresh) {
  if (!kept || *kept != *fresh) kept = std::move(fresh);
}

const std::shared_ptr<const Membership>& NoMembers() {
  static const auto empty = std::make_shared<const Membership>(GroupState::kEmpty);
  return empty;
}

}  // namespace

void GroupReader::ReadAll(KnownGroups& groups) {
  // Those that the last poll missed go first, so that a slow broker starves none for good.
  std::vector<Group*> fresh;
  for (Group& group : groups) {
    if (group.second.commits_read == round_.Number() - 1) {
      fresh.push_back(&group);
    } else {
      Read(group);
    }
  }
  for (Group* group : fresh) Read(*group);
}

void GroupReader::ReadAgain(Group& group) {
  if (group.second.commits_read != round_.Number()) return;
  group.second.commits_read = -1;
  Fetch(group, *group.second.coordinator, false);
}

Maybe<BrokerId> GroupReader::LogLeader(const KnownGroup& group) const {
  const TopicSample* log = topics_.OffsetsTopic();
  return log != nullptr ? log->partitions[group.log_partition].placement.leader : std::nullopt;
}

void GroupReader::Read(Group& group) {
  auto& [name, known] = group;
  if (round_.faults.Resting(kDescribeGroup, name)) {
    known.denied = true;
    return;
  }
  const bool listed = known.listed == round_.Number();
  if (listed && log_.ProvesUnchanged(round_, known)) {
    known.commits_read = round_.Number();
    known.commits_from = known.coordinator;
    return ReadMembers(group, *known.coordinator);
  }
  if (const auto leader = LogLeader(known); leader && !listed) known.coordinator = leader;
  // Without listings, nothing else would show that a dead coordinator has a successor.
  const auto dead = [&](BrokerId broker) {
    return round_.pipeline.IsDown(broker) || !std::ranges::contains(brokers_.Listed(), broker);
  };
  if (!known.coordinator || (!round_.ListsCluster() && dead(*known.coordinator))) {
    return Search(group, known.coordinator);
  }
  if (!FetchInPieces(group, *known.coordinator)) Fetch(group, *known.coordinator, true);
}

// FindCoordinator would make a new cluster create __consumer_offsets. So where that topic cannot be
// seen, every broker is asked, and only the coordinator answers.
void GroupReader::Search(Group& group, Maybe<BrokerId> tried) {
  const auto leader = LogLeader(group.second);
  for (const BrokerId broker : brokers_.Listed()) {
    if (broker != tried && (topics_.OffsetsTopic() == nullptr || broker == leader))
      Fetch(group, broker, false);
  }
}

void GroupReader::Fetch(Group& group, BrokerId broker, bool may_search) {
  round_.pipeline.Send(broker, kafka::FetchCommits{group.first},
                       [this, &group, broker, may_search](auto commits) {
                         if (commits) {
                           Accept(group, broker, std::move(*commits));
                         } else {
                           Fail(group, broker, commits.error(), may_search);
                         }
                       });
}

// For a very large group it is cheaper to name every partition there is, a few at a time.
bool GroupReader::FetchInPieces(Group& group, BrokerId broker) {
  const std::size_t size = group.second.commits ? CountCommits(*group.second.commits) : 0;
  if (size <= kPairsPerNamedPartition) return false;
  if (!all_partitions_) all_partitions_ = topics_.AllPartitions(round_);
  if (all_partitions_->empty() || size * size <= kPairsPerNamedPartition * all_partitions_->size())
    return false;

  struct Gathering {
    std::vector<Commits> pieces;
    std::size_t missing = 0;
    bool failed = false;
  };
  const auto chunks = *all_partitions_ | std::views::chunk(kPartitionsPerPiece);
  const auto gathering =
      std::make_shared<Gathering>(std::vector<Commits>(chunks.size()), chunks.size());
  for (std::size_t index = 0; const auto chunk : chunks) {
    round_.pipeline.Send(broker, kafka::FetchCommits{group.first, {chunk.begin(), chunk.end()}},
                         [this, &group, broker, gathering, piece = index++](auto commits) {
                           if (!commits) {
                             if (!std::exchange(gathering->failed, true))
                               Fail(group, broker, commits.error(), true);
                             return;
                           }
                           gathering->pieces[piece] = std::move(*commits);
                           if (--gathering->missing == 0)
                             Accept(group, broker, Join(gathering->pieces));
                         });
  }
  return true;
}

// A new coordinator answers as of its own high watermark, which at first lacks the last commits
// that its predecessor acknowledged. For that time it also refuses to tell where its log ends.
bool GroupReader::MayBeBehind(const KnownGroup& group, BrokerId broker) const {
  if (!group.commits_from || group.commits_from == broker) return false;
  if (LogLeader(group) == broker && log_.EndIsKnown(group)) return false;
  const Duration patience = log_.Follows(group) ? kLongestCatchUp : Duration(0);
  return group.answers_doubted * round_.settings.poll.interval <= patience;
}

void GroupReader::Accept(Group& group, BrokerId broker, Commits commits) {
  KnownGroup& known = group.second;
  known.coordinator = broker;
  known.denied = false;
  if (MayBeBehind(known, broker)) {
    ++known.answers_doubted;
    return;
  }
  known.answers_doubted = 0;
  known.commits_from = broker;
  known.commits_read = round_.Number();
  known.commits_cover = log_.Settled(known);
  Refresh(known.commits, std::make_shared<const Commits>(std::move(commits)));
  ReadMembers(group, broker);
}

void GroupReader::Fail(Group& group, BrokerId broker, const kafka::Error& error, bool may_search) {
  const bool moved = error.Is(ErrorKind::kMoved);
  if (moved && !may_search) return;  // What all but one broker say in a search.
  round_.faults.Report(kafka::FetchCommits::kName, error, kDescribeGroup, group.first);
  group.second.denied = error.Is(ErrorKind::kDenied);
  if (moved) {
    group.second.coordinator = std::nullopt;
    Search(group, broker);
  }
}

void GroupReader::ReadMembers(Group& group, BrokerId broker) {
  auto& [name, known] = group;
  const std::int64_t now = round_.Number();
  if (known.membership_read == now || known.found_absent == now) return;
  if (round_.ListsCluster() &&
      (known.family == Family::kOpaque || known.family == Family::kForeign))
    return;
  if (known.listed == now && known.listed_state == GroupState::kEmpty) {
    known.membership = NoMembers();
    known.described_fingerprint.reset();
    known.membership_read = now;
    return;
  }
  if (known.fingerprint && known.fingerprint == known.described_fingerprint) {
    known.membership_read = now;
    return;
  }
  if (round_.faults.Resting(kDescribeMembers, name)) return;
  round_.pipeline.Send(broker, kafka::DescribeGroup{name}, [this, &group](auto description) {
    if (description) return AcceptMembers(group.second, std::move(*description));
    round_.faults.Report(kafka::DescribeGroup::kName, description.error(), kDescribeMembers,
                         group.first);
  });
}

void GroupReader::AcceptMembers(KnownGroup& group, kafka::GroupDescription description) const {
  group.described_fingerprint.reset();
  if (!description.membership) {
    group.found_absent = round_.Number();
    group.membership.reset();
    if (group.family == Family::kUnsure || !round_.ListsCluster()) group.family = Family::kOpaque;
    return;
  }
  // If the group changed since the survey, the old fingerprint must not vouch for the new members.
  if (description.membership->state == group.listed_state &&
      description.membership->members.size() == group.surveyed_members) {
    group.described_fingerprint = group.fingerprint;
  }
  group.family = Family::kConsumers;
  group.protocol = description.protocol;
  group.membership_read = round_.Number();
  Refresh(group.membership, std::move(description.membership));
}

}  // namespace lagwatch::poll
