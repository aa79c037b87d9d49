#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "world.h"

namespace lagwatch::days {

// Rates and sizes are for each partition.
struct Traffic {
  int partitions = 1;
  double rate = 0;  // Records a second, as the mean of a day.
  double daily_swing = 0.3;
  double unevenness = 1;  // A partition gets up to so many times more, or less, than `rate`.
  double noise = 0;       // How far the topic's rate wanders; each partition's own, half as far.
  double largest_burst = 0;
  Time between_bursts{};       // At least this, and at most three times as long.
  Time longest_transaction{};  // Zero without transactions.
  double aborted_share = 0;
  Time retention = 7 * kDay;  // kNever where only a client deletes records.
  bool by_size = false;       // `retention.bytes` deletes, and holds `retention` of mean traffic.
};

// Makes the partitions uneven and the rates noisy.
void Roughen(Traffic& traffic, Dice& dice);

// A topic with its producers and its retention.
class Stream {
 public:
  struct Partition {
    lag::Log* log;
    std::int64_t data_end = 0;      // Past the last record that is not aborted or a marker.
    std::int64_t readable_end = 0;  // The same, of those that no open transaction holds back.
    bool in_transaction = false;
    bool will_hang = false;  // The next transaction here never ends.
    std::optional<Time> hangs_since;
    double weight = 1;
    double hot_key = 0;  // Records a second, beside the others.
    Wander wander;
  };

  Stream(World& world, std::string topic, const Traffic& shape);

  void Produce(Time step);
  void Expire();
  void Grow();
  void EndHangingTransaction(PartitionId id);

  // Without noise, surges and hot keys.
  [[nodiscard]] double Rate() const;
  [[nodiscard]] double Rate(PartitionId id) const { return Rate() * partitions[id].weight; }
  // How near a record at `offset` is to being deleted: 0 when it is new, and 1 when it may go.
  [[nodiscard]] double RetentionUsed(PartitionId id, std::int64_t offset) const;

  const std::string name;
  const Traffic traffic;
  std::vector<Partition> partitions;
  double surge = 1;  // Producers write so many times as much as usual.

 private:
  [[nodiscard]] std::int64_t RecordsKept() const;
  double Burst(Time step);
  void Write(Partition& partition, std::int64_t count);
  void EndTransaction();

  World& world_;
  double phase_;
  Wander wander_;
  Time next_burst_ = -kNever;
  double burst_left_ = 0;
  double burst_rate_ = 0;
  Time transaction_ends_ = -kNever;
  bool aborts_ = false;
  std::optional<Time> next_expiry_;
};

}  // namespace lagwatch::days
