#include "diagnosis/pace_facts.h"

#include <algorithm>

#include "diagnosis/report_facts.h"

namespace lagwatch::diagnosis {
namespace {

bool Loses(const ReaderFacts& reader) {
  return reader.pace && reader.pace->course == Pace::Course::kLosing;
}

void AddReaders(const GroupReport& group, const Readers& readers, Instant now, const Timing& timing,
                PaceFacts& facts) {
  const bool falling_behind = group.status == Status::kFallingBehind;
  for (const Reader& reader : readers.All()) {
    const std::size_t index = facts.readers.size();
    facts.readers.push_back(
        {.member = readers.Pooled() ? nullptr : &group.membership->members[index],
         .pace = reader.GetPace(now, timing, falling_behind),
         .partitions = reader.Partitions(),
         .behind = reader.IsBehind()});
  }
  facts.losing = std::ranges::any_of(facts.readers, Loses);
  for (ReaderFacts& reader : facts.readers) {
    reader.lagging = facts.losing ? Loses(reader) : reader.behind && reader.pace;
    if (!reader.lagging) continue;
    ++facts.lagging;
    facts.read += reader.pace->read;
    facts.written += reader.pace->written;
  }
}

}  // namespace

void Flow::Add(const Flow& other) {
  usual += other.usual;
  recent += other.recent;
  since += other.since;
}

PaceFacts GatherPaceFacts(const GroupReport& group, const Readers& readers,
                          const ClusterWrites& writes, const Baseline& baseline, Moment now,
                          const Timing& timing) {
  PaceFacts facts{.shares = group.protocol == kShareProtocol,
                  .has_baseline = true,
                  .kept_up_until = baseline.KeptUpUntil(),
                  .now = now.wall};
  AddReaders(group, readers, now.steady, timing, facts);
  if (facts.lagging == 0) return facts;

  for (const TopicLag& topic : Judged(group)) {
    const TopicWrites* written = writes.Find(topic.topic);
    if (written == nullptr) continue;
    const UsualWrites* usual = baseline.Find(topic.topic, *written);
    TopicFlows flows{.lag = &topic};
    bool affected = false;
    for (const PartitionLag& row : topic.partitions) {
      const Maybe<std::int32_t> index = readers.IndexOf(row);
      if (!index || !row.lag || !written->Has(row.partition)) continue;
      Flow flow{.recent = written->Recent(row.partition)};
      if (usual != nullptr) {
        flow.usual = usual->partitions[row.partition].rate;
        flow.since = written->Since(*usual, row.partition);
      }
      ReaderFacts& reader = facts.readers[*index];
      // Its records grow older until the next commit, whether or not they have been read.
      const Duration allowed = timing.BehindAge() + readers.All()[*index].CommitInterval();
      const bool behind = HasReadableBacklog(row) && row.seconds.Or(0) > Seconds(allowed);
      flows.partitions.push_back({row.partition, *index, behind, flow});
      flows.flow.Add(flow);
      reader.flow.Add(flow);
      if (reader.lagging) facts.flow.Add(flow);
      affected |= reader.lagging;
    }
    if (!affected) continue;
    facts.has_baseline &= usual != nullptr;
    facts.topics.push_back(std::move(flows));
  }
  return facts;
}

}  // namespace lagwatch::diagnosis
