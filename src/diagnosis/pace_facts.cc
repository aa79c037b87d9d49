#include "diagnosis/pace_facts.h"

#include <algorithm>

#include "diagnosis/report_facts.h"

namespace lagwatch::diagnosis {
namespace {

bool Loses(const ConsumerFacts& consumer) {
  return consumer.pace && consumer.pace->direction == Pace::Direction::kLosing;
}

void AddConsumers(const GroupReport& group, const Consumers& consumers, Instant now,
                  const Timing& timing, PaceFacts& facts) {
  const bool falling_behind = group.status == Status::kFallingBehind;
  for (const Consumer& consumer : consumers.All()) {
    const std::size_t index = facts.consumers.size();
    facts.consumers.push_back(
        {.member = consumers.Pooled() ? nullptr : &group.membership->members[index],
         .pace = consumer.GetPace(now, timing, falling_behind),
         .partitions = consumer.Partitions(),
         .behind = consumer.IsBehind()});
  }
  facts.losing = std::ranges::any_of(facts.consumers, Loses);
  for (ConsumerFacts& consumer : facts.consumers) {
    consumer.lagging = facts.losing ? Loses(consumer) : consumer.behind && consumer.pace;
    if (!consumer.lagging) continue;
    ++facts.lagging;
    facts.read += consumer.pace->read;
    facts.written += consumer.pace->written;
  }
}

}  // namespace

void Flow::Add(const Flow& other) {
  usual += other.usual;
  recent += other.recent;
  since += other.since;
}

PaceFacts GatherPaceFacts(const GroupReport& group, const Consumers& consumers,
                          const ClusterWrites& writes, const Baseline& baseline, Moment now,
                          const Timing& timing) {
  PaceFacts facts{.shares = group.protocol == kShareProtocol,
                  .has_baseline = true,
                  .kept_up_until = baseline.KeptUpUntil(),
                  .now = now.wall};
  AddConsumers(group, consumers, now.steady, timing, facts);
  if (facts.lagging == 0) return facts;

  for (const TopicLag& topic : Judged(group)) {
    const TopicWrites* written = writes.Find(topic.topic);
    if (written == nullptr) continue;
    const UsualWrites* usual = baseline.Find(topic.topic, *written);
    TopicFlows flows{.lag = &topic};
    bool affected = false;
    for (const PartitionLag& row : topic.partitions) {
      const Maybe<std::int32_t> index = consumers.IndexOf(row);
      if (!index || !row.lag || !written->Has(row.partition)) continue;
      Flow flow{.recent = written->Recent(row.partition)};
      if (usual != nullptr) {
        flow.usual = usual->partitions[row.partition].rate;
        flow.since = written->Since(*usual, row.partition);
      }
      ConsumerFacts& consumer = facts.consumers[*index];
      // Its records grow older until the next commit, whether or not they have been read.
      const Duration allowed = timing.BehindAge() + consumers.All()[*index].CommitInterval();
      const bool behind = HasReadableBacklog(row) && row.seconds.Or(0) > Seconds(allowed);
      flows.partitions.push_back({row.partition, *index, behind, flow});
      flows.flow.Add(flow);
      consumer.flow.Add(flow);
      if (consumer.lagging) facts.flow.Add(flow);
      affected |= consumer.lagging;
    }
    if (!affected) continue;
    facts.has_baseline &= usual != nullptr;
    facts.topics.push_back(std::move(flows));
  }
  return facts;
}

}  // namespace lagwatch::diagnosis
