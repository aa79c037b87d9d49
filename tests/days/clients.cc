#include "clients.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace lagwatch::days {
namespace {

// Only producers play the week, and in long steps. Consumers join for the last hour.
constexpr Time kHistory = 7 * kDay;
constexpr Time kHistoryStep = 5min;
constexpr Time kWarmUp = 1h;

config::GroupRule RuleFor(const std::string& group, const Design& design) {
  config::GroupRule rule{.match = config::Pattern::Compile("^" + group + "$").value()};
  rule.stall_after = design.stall_after;
  rule.behind_after = design.behind_after;
  rule.lag_tolerance = design.lag_tolerance;
  rule.expected = design.expected;
  return rule;
}

}  // namespace

Clients::Clients(World& world) : world_(world) {
  world.SetClock(-kHistory);
  for (const Traffic& traffic : SharedTopics())
    streams_.emplace_back(world, "shared-" + std::to_string(++shared_topics_), traffic);
  AddAll(Workloads());
  if (world.plan.for_diagnosis) AddAll(WorkloadsWithCapacity());

  for (; world.now < -kWarmUp; world.SetClock(world.now + kHistoryStep)) {
    for (Stream& stream : streams_) stream.Produce(kHistoryStep);
  }
  for (const Group& group : groups_) {
    if (group.design.left_a_topic) LeaveOldCommits(group.consumer.name, *group.design.left_a_topic);
  }
  for (; world.now < 0s; world.SetClock(world.now + kTick)) Act();
}

void Clients::AddAll(std::span<const Workload> workloads) {
  for (const Workload& workload : workloads) {
    const int count = world_.plan.small ? workload.groups_when_small : workload.groups;
    for (int number = 1; number <= count; ++number) Add(workload, number);
  }
}

void Clients::Add(const Workload& workload, int number) {
  const std::string name = std::string(workload.name) + "-" + std::to_string(number);
  Design design = workload.draw(world_);
  if (world_.plan.for_diagnosis) {
    for (Traffic& traffic : design.topics) Roughen(traffic, world_.dice);
  }
  std::vector<Stream*> topics;
  for (const Traffic& traffic : design.topics) {
    const char* second = design.habits.purges ? "-repartition" : "-second";
    topics.push_back(
        &streams_.emplace_back(world_, name + (topics.empty() ? "-in" : second), traffic));
  }
  if (topics.empty()) topics.push_back(&NextSharedTopic());
  if (design.stall_after || design.behind_after || design.lag_tolerance || design.expected)
    world_.kafka.settings.group_rules.push_back(RuleFor(name, design));

  Group& group = groups_.emplace_back(&workload, design,
                                      Consumer(world_, name, std::move(topics), design.habits));
  if (workload.role == Role::kTroubled) group.fate.emplace(world_, group.consumer, counts_);
}

Stream& Clients::NextSharedTopic() { return streams_[shared_topics_given_++ % shared_topics_]; }

void Clients::LeaveOldCommits(const std::string& group, Time age) {
  const Stream& topic = streams_[world_.dice.Whole(0, static_cast<int>(shared_topics_) - 1)];
  for (PartitionId id = 0; const Stream::Partition& partition : topic.partitions)
    world_.kafka.Commit(id++, topic.name, group) = partition.log->OffsetAged(age);
}

// Producers come after consumers, so that a busy partition always shows some lag.
void Clients::Act() {
  if (world_.now > last_acted_ + kTick) resumed_ = world_.now;
  last_acted_ = world_.now;
  for (Group& group : groups_) {
    if (group.fate) group.fate->Act();
    group.consumer.Act();
  }
  for (Stream& stream : streams_) {
    stream.Produce(kTick);
    stream.Expire();
  }
  for (Group& group : groups_) {
    group.consumer.NoteWaiting();
    CheckHealth(group);
  }
}

// An alert for a group outside its incidents is called false, so the group must really be healthy.
void Clients::CheckHealth(const Group& group) const {
  const Consumer& consumer = group.consumer;
  if (consumer.in_incident || consumer.faults.absent || group.workload->role == Role::kForgotten)
    return;
  Time longest = consumer.UsualPause();
  if (consumer.habits.schedule == Schedule::kAlways) longest += 30s;  // For rebalances.
  if (consumer.habits.routine == Routine::kGrowth) longest += 5min;
  if (consumer.habits.capacity) longest += 1min;  // A partition may have to wait for its turn.
  for (const Cursor& cursor : consumer.cursors) {
    if (world_.now - std::max(resumed_, cursor.waiting_since.value_or(kNever)) > longest) {
      throw std::logic_error(consumer.name + " stands still without an incident, at second " +
                             std::to_string(world_.now.count()));
    }
  }
}

}  // namespace lagwatch::days
