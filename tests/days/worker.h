#pragma once

#include <cstddef>
#include <span>

#include "cursor.h"
#include "habits.h"

namespace lagwatch::days {

// One member of a group that has a Capacity.
class Worker {
 public:
  Worker(Dice& dice, const Capacity& capacity, double healthy_speed);

  // For one tick, at about `speed` records a second.
  void Read(std::span<Cursor* const> cursors, double speed);

 private:
  void ReadFetches(std::span<Cursor* const> cursors, double budget);

  Dice& dice_;
  Order order_;
  double fetch_;  // Records.
  double luck_;   // Some machines are a little faster than others.
  Wander wander_;
  std::size_t turn_ = 0;
  double left_of_fetch_ = 0;
};

}  // namespace lagwatch::days
