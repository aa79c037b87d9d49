#include "diagnosis/pace_rules.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "diagnosis/wording.h"

namespace lagwatch::diagnosis {
namespace {

// Smaller changes than these come and go by themselves.
constexpr double kRise = 1.3;
constexpr double kFall = 0.9;
// Members that run the same code differ by less.
constexpr double kSlowerThanPeer = 0.75;
// How many times as much as its topic's other partitions a hot one has risen, or else always gets.
constexpr double kHotRise = 1.75;
constexpr double kHotShare = 3;

using Finding = std::optional<Diagnosis>;

// They read less than they used to keep up with.
bool ReadsFell(const PaceFacts& facts) {
  return facts.has_baseline && facts.read < kFall * facts.flow.usual;
}

bool WritesRose(const PaceFacts& facts) { return facts.has_baseline && facts.flow.RoseBy(kRise); }

std::int64_t BusyConsumers(const PaceFacts& facts) {
  return std::ranges::count_if(facts.consumers,
                               [](auto& consumer) { return consumer.partitions > 0; });
}

// No consumer has only just fallen behind, so it is clear which of them lag.
bool IsSettled(const PaceFacts& facts) {
  return std::ranges::all_of(facts.consumers, [](const ConsumerFacts& consumer) {
    return !consumer.behind || (consumer.pace && consumer.pace->whole_window);
  });
}

const ConsumerFacts& FurthestBehind(const PaceFacts& facts) {
  return *std::ranges::max_element(facts.consumers, {}, [](const ConsumerFacts& consumer) {
    return consumer.lagging ? consumer.pace->age_seconds : -1;
  });
}

const TopicFlows& BusiestTopic(const PaceFacts& facts) {
  return *std::ranges::max_element(facts.topics, {},
                                   [](const TopicFlows& topic) { return topic.flow.Highest(); });
}

// Empty where several topics are behind alike.
InternedString OnlyTopic(const PaceFacts& facts) {
  return facts.topics.size() == 1 ? facts.topics.front().lag->topic : "";
}

// The fastest of the members that keep up on the same topics. Members can read at least that fast.
double BestPeerRate(const PaceFacts& facts) {
  double best = 0;
  for (const TopicFlows& topic : facts.topics) {
    for (const PartitionFacts& partition : topic.partitions) {
      const ConsumerFacts& peer = facts.consumers[partition.consumer];
      if (peer.pace && !peer.behind) best = std::max(best, peer.pace->read);
    }
  }
  return best;
}

Finding SlowMember(const PaceFacts& facts) {
  if (!facts.losing || !IsSettled(facts) || 2 * std::int64_t{facts.lagging} > BusyConsumers(facts))
    return std::nullopt;
  if (WritesRose(facts) && !ReadsFell(facts)) return std::nullopt;
  const double peer = BestPeerRate(facts);
  const auto holds_its_own = [&](const ConsumerFacts& consumer) {
    return consumer.lagging && consumer.pace->read >= kSlowerThanPeer * peer;
  };
  if (std::ranges::any_of(facts.consumers, holds_its_own)) return std::nullopt;

  const ConsumerFacts& slow = FurthestBehind(facts);
  Diagnosis found{.cause = Cause::kSlowMember, .topic = OnlyTopic(facts)};
  Blame(*slow.member, found);
  found.text =
      absl::StrCat(MemberText(*slow.member), " reads its ", CountText(slow.partitions, "partition"),
                   " at ", RateText(slow.pace->read), " while ", RateText(slow.pace->written),
                   " are written; its peers read up to ", RateText(peer));
  if (facts.lagging > 1)
    AddWords(found, " (and ", CountText(facts.lagging - 1, "more slow member"), ")");
  return found;
}

// The lagging consumer's partition that ranks highest, beside the rest of its topic.
struct HotCandidate {
  const TopicFlows* topic = nullptr;
  const PartitionFacts* partition = nullptr;
  Flow others;  // The mean.
  bool alone_behind = true;
};

std::optional<HotCandidate> FindSuspect(const PaceFacts& facts, double (*rank)(const Flow&)) {
  if (facts.shares || facts.lagging != 1) return std::nullopt;
  HotCandidate candidate;
  for (const TopicFlows& topic : facts.topics) {
    for (const PartitionFacts& partition : topic.partitions) {
      if (!facts.consumers[partition.consumer].lagging || topic.partitions.size() < 2) continue;
      if (candidate.partition == nullptr || rank(partition.flow) > rank(candidate.partition->flow))
        candidate = {.topic = &topic, .partition = &partition};
    }
  }
  if (candidate.partition == nullptr || !candidate.partition->behind) return std::nullopt;
  const auto count = static_cast<double>(candidate.topic->partitions.size() - 1);
  for (const PartitionFacts& other : candidate.topic->partitions) {
    if (&other == candidate.partition) continue;
    candidate.others.Add(
        {other.flow.usual / count, other.flow.recent / count, other.flow.since / count});
    candidate.alone_behind &= !other.behind;
  }
  return candidate;
}

Diagnosis Hot(const HotCandidate& candidate, std::string_view verb, double rate, double others) {
  const InternedString& topic = candidate.topic->lag->topic;
  return {.cause = Cause::kHotPartition,
          .topic = topic,
          .partition = candidate.partition->id,
          .text = absl::StrCat(PartitionText(topic, candidate.partition->id), verb, RateText(rate),
                               "; the topic's other partitions average ", RateText(others))};
}

// Otherwise it is a few keys, which more members would not share out.
bool RoseBroadly(const TopicFlows& topic) {
  const auto written = [](const PartitionFacts& partition) { return partition.flow.Highest() > 0; };
  const auto rose = [](const PartitionFacts& partition) { return partition.flow.RoseBy(kRise); };
  return 2 * std::ranges::count_if(topic.partitions, rose) >
         std::ranges::count_if(topic.partitions, written);
}

Finding NewlyHotPartition(const PaceFacts& facts) {
  if (!facts.has_baseline || ReadsFell(facts)) return std::nullopt;
  const auto candidate =
      FindSuspect(facts, [](const Flow& flow) { return flow.Highest() - flow.usual; });
  if (!candidate) return std::nullopt;
  const Flow& own = candidate->partition->flow;
  const Flow& others = candidate->others;
  // Beside partitions that rose too, or from nothing, it takes more to stand out.
  const bool plain = own.usual > 0 && !RoseBroadly(*candidate->topic);
  if (own.Highest() <= (plain ? kRise : kHotShare) * others.Highest()) return std::nullopt;
  if (others.usual == 0 && others.Highest() > 0) return std::nullopt;
  const double others_rise = others.usual > 0 ? others.Highest() / others.usual : 1;
  if (!own.RoseBy(kHotRise * std::max(1.0, others_rise))) return std::nullopt;
  if (own.since > kRise * own.recent)
    return Hot(*candidate, " has been written at an average of ", own.since, others.since);
  return Hot(*candidate, " is written at ", own.recent, others.recent);
}

// It needs no baseline: the partition alone gets more than its consumer can read.
Finding AlwaysHotPartition(const PaceFacts& facts) {
  if (!facts.losing || !IsSettled(facts) || ReadsFell(facts)) return std::nullopt;
  const auto candidate = FindSuspect(facts, [](const Flow& flow) { return flow.recent; });
  if (!candidate) return std::nullopt;
  const double rate = candidate->partition->flow.recent;
  const bool others_keep_up =
      candidate->alone_behind || (BusyConsumers(facts) > 1 && rate > facts.read);
  if (!others_keep_up || rate < kHotShare * candidate->others.recent) return std::nullopt;
  return Hot(*candidate, " is written at ", rate, candidate->others.recent);
}

Finding ProducerSurge(const PaceFacts& facts) {
  if (!WritesRose(facts) || ReadsFell(facts)) return std::nullopt;
  const TopicFlows& topic = *std::ranges::max_element(
      facts.topics, {}, [](const TopicFlows& t) { return t.flow.Highest() - t.flow.usual; });
  const Flow& flow = topic.flow;
  if (!flow.RoseBy(kRise) || !(facts.shares || RoseBroadly(topic))) return std::nullopt;
  // A rise from next to nothing is no useful multiple.
  const std::string factor = flow.RoseBy(1000) ? "" : " " + FactorText(flow.Highest() / flow.usual);
  return Diagnosis{
      .cause = Cause::kProducerSurge,
      .topic = topic.lag->topic,
      .text = absl::StrCat(
          "writes to ", topic.lag->topic, " rose", factor, ", from ", RateText(flow.usual), " to ",
          flow.since > kRise * flow.recent ? "an average of " : "", RateText(flow.Highest()),
          "; it has been behind since about ", TimeText(facts.kept_up_until, facts.now))};
}

// Where the members cannot be told apart, most partitions must be behind for the whole group to be
// called slow.
bool IsWidespread(const PaceFacts& facts) {
  if (facts.consumers.front().member != nullptr)
    return facts.lagging > 1 || BusyConsumers(facts) == 1;
  const auto& partitions = BusiestTopic(facts).partitions;
  return facts.shares ||
         2 * std::ranges::count(partitions, true, &PartitionFacts::behind) > std::ssize(partitions);
}

Finding SlowGroup(const PaceFacts& facts) {
  if (!facts.losing || !ReadsFell(facts) || !IsWidespread(facts)) return std::nullopt;
  // Records of one topic may cost far more than those of another.
  const auto surged = [](const TopicFlows& topic) { return topic.flow.RoseBy(kRise * kRise); };
  if (std::ranges::any_of(facts.topics, surged)) return std::nullopt;
  const bool all = facts.lagging == BusyConsumers(facts);
  const std::string who = all ? "it reads " : NumberText(facts.lagging) + " of its members read ";
  return Diagnosis{
      .cause = Cause::kSlowGroup,
      .topic = OnlyTopic(facts),
      .text = absl::StrCat(who, RateText(facts.read), " while ", RateText(facts.written),
                           " are written; until about ", TimeText(facts.kept_up_until, facts.now),
                           all ? " it" : " they", " kept up with ", RateText(facts.flow.usual))};
}

Diagnosis UnexplainedPace(const PaceFacts& facts) {
  Diagnosis found{.topic = OnlyTopic(facts)};
  const ConsumerFacts& worst = FurthestBehind(facts);
  std::string who = "it reads ";
  if (facts.lagging < BusyConsumers(facts)) {
    who = facts.lagging == 1 ? MemberText(*worst.member) + " is behind, and reads "
                             : NumberText(facts.lagging) + " members are behind, and read ";
  }
  found.text =
      absl::StrCat(who, RateText(facts.read), " while ", RateText(facts.written), " are written");
  if (!facts.has_baseline) AddWords(found, "; the rates from before it fell behind are not known");
  return found;
}

}  // namespace

Diagnosis ExplainPace(const PaceFacts& facts) {
  if (facts.topics.empty()) return {.text = "its rates have not been watched for long enough"};
  for (const auto rule :
       {SlowMember, NewlyHotPartition, ProducerSurge, SlowGroup, AlwaysHotPartition}) {
    if (Finding found = rule(facts)) return *std::move(found);
  }
  return UnexplainedPace(facts);
}

bool WouldMembersHelp(const PaceFacts& facts) {
  const Cause cause = ExplainPace(facts).cause;
  if (cause == Cause::kSlowMember || cause == Cause::kHotPartition) return false;
  if (cause != Cause::kUndetermined || facts.lagging != 1) return true;
  const bool may_be_slow = BusyConsumers(facts) > 1 && ReadsFell(facts);
  const bool may_be_hot =
      !facts.shares && WritesRose(facts) && std::ranges::none_of(facts.topics, RoseBroadly);
  return IsSettled(facts) && !may_be_slow && !may_be_hot;
}

}  // namespace lagwatch::diagnosis
