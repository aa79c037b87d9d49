#include "stream.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace lagwatch::days {
namespace {

constexpr int kSegments = 8;  // Kafka deletes whole segments; a full log has this many.

}  // namespace

void Roughen(Traffic& traffic, Dice& dice) {
  traffic.unevenness = dice.OneOf({1.1, 1.3, 1.5, 2.0});
  traffic.noise = dice.Real(0.02, 0.12);
}

Stream::Stream(World& world, std::string topic, const Traffic& shape)
    : name(std::move(topic)), traffic(shape), world_(world), phase_(world.dice.Real(0, 1)) {
  for (int i = 0; i < traffic.partitions; ++i) Grow();
  Retention& retention = world.kafka.Topic(name).retention;
  if (traffic.by_size) {
    retention.bytes = RecordsKept() * lag::Log::kRecordBytes;
  } else if (traffic.retention != kNever) {
    retention.deletes_after = traffic.retention;
  }
}

void Stream::Grow() {
  partitions.push_back(
      {&world_.kafka.Partition(static_cast<PartitionId>(partitions.size()), name)});
  if (traffic.unevenness > 1)
    partitions.back().weight = world_.dice.Scale(1 / traffic.unevenness, traffic.unevenness);
}

double Stream::Rate() const {
  return traffic.rate *
         (1 + (traffic.daily_swing *
               std::sin(2 * std::numbers::pi * (phase_ + (Seconds(world_.now) / Seconds(kDay))))));
}

std::int64_t Stream::RecordsKept() const {
  return std::llround(traffic.rate * Seconds(traffic.retention));
}

double Stream::RetentionUsed(PartitionId id, std::int64_t offset) const {
  const lag::Log& log = *partitions[id].log;
  if (!traffic.by_size) return log.Wait(offset) / Seconds(traffic.retention);
  return static_cast<double>(log.end - offset) / static_cast<double>(RecordsKept());
}

double Stream::Burst(Time step) {
  if (traffic.largest_burst == 0) return 0;
  Dice& dice = world_.dice;
  if (world_.now >= next_burst_) {
    next_burst_ = world_.now + dice.Between(traffic.between_bursts, 3 * traffic.between_bursts);
    burst_left_ = traffic.largest_burst * dice.Scale(0.02, 1);
    burst_rate_ = burst_left_ / Seconds(dice.Scale(kTick, 3min));
  }
  const double count = std::min(burst_left_, burst_rate_ * Seconds(step));
  burst_left_ -= count;
  return count;
}

void Stream::Produce(Time step) {
  Dice& dice = world_.dice;
  const double rate = Rate() * surge * wander_.Next(dice, traffic.noise);
  const double mean = (rate * Seconds(step)) + Burst(step);
  for (Partition& partition : partitions) {
    const double own = mean * partition.weight * partition.wander.Next(dice, traffic.noise / 2);
    Write(partition, dice.Arrivals(own + (partition.hot_key * Seconds(step))));
  }
  if (traffic.longest_transaction > 0s && world_.now >= transaction_ends_) EndTransaction();
}

void Stream::Write(Partition& partition, std::int64_t count) {
  if (count == 0) return;
  lag::Log& log = *partition.log;
  if (traffic.longest_transaction > 0s && !std::exchange(partition.in_transaction, true)) {
    log.open_from = log.open_from.value_or(log.end);
    if (std::exchange(partition.will_hang, false)) partition.hangs_since = world_.now;
  }
  log.Write(count, aborts_ ? lag::Log::Kind::kAborted : lag::Log::Kind::kData);
  if (!aborts_) partition.data_end = log.end;
  if (!log.open_from) partition.readable_end = partition.data_end;
}

void Stream::EndTransaction() {
  for (Partition& partition : partitions) {
    if (std::exchange(partition.in_transaction, false))
      partition.log->Write(1, lag::Log::Kind::kMarker);
    if (partition.hangs_since) continue;
    partition.log->open_from.reset();
    partition.readable_end = partition.data_end;
  }
  transaction_ends_ = world_.now + world_.dice.Between(0s, traffic.longest_transaction);
  aborts_ = world_.dice.Chance(traffic.aborted_share);
}

void Stream::EndHangingTransaction(PartitionId id) {
  partitions[id].hangs_since.reset();
  partitions[id].log->Write(1, lag::Log::Kind::kMarker);
  EndTransaction();
}

void Stream::Expire() {
  if (traffic.retention == kNever || world_.now < next_expiry_) return;
  const Time period = traffic.by_size ? 5min : traffic.retention / kSegments;
  next_expiry_ = world_.now + (next_expiry_ ? period : world_.dice.Between(0s, period));
  for (const Partition& partition : partitions) {
    lag::Log& log = *partition.log;
    std::int64_t start = log.OffsetAged(traffic.retention);
    if (traffic.by_size) {
      start = log.end - RecordsKept();
      start -= start % (RecordsKept() / kSegments);
    }
    if (start > log.start) log.DeleteBefore(start);
  }
}

}  // namespace lagwatch::days
