#include "worker.h"

#include <algorithm>
#include <vector>

namespace lagwatch::days {
namespace {

constexpr double kSpeedNoise = 0.05;

double Backlog(const Cursor* cursor) {
  return static_cast<double>(cursor->StableOffset()) - cursor->position;
}

// Returns how many records it took.
double Take(Cursor& cursor, double most) {
  const double taken = std::min(most, Backlog(&cursor));
  cursor.position = std::min(cursor.position + most, static_cast<double>(cursor.StableOffset()));
  return taken;
}

void ReadEqually(std::span<Cursor* const> cursors, double budget) {
  std::vector<Cursor*> by_backlog(cursors.begin(), cursors.end());
  std::ranges::stable_sort(by_backlog, {}, Backlog);
  auto left = static_cast<double>(cursors.size());
  for (Cursor* cursor : by_backlog) {
    budget -= Take(*cursor, budget / left);
    --left;
  }
}

void ReadByBacklog(std::span<Cursor* const> cursors, double budget) {
  double total = 0;
  for (const Cursor* cursor : cursors) total += Backlog(cursor);
  if (total <= 0) return;
  for (Cursor* cursor : cursors) Take(*cursor, budget * Backlog(cursor) / total);
}

}  // namespace

Worker::Worker(Dice& dice, const Capacity& capacity, double healthy_speed)
    : dice_(dice),
      order_(capacity.order),
      fetch_(healthy_speed * Seconds(capacity.fetch)),
      luck_(dice.Real(0.9, 1.1)) {}

void Worker::Read(std::span<Cursor* const> cursors, double speed) {
  const double budget = speed * luck_ * wander_.Next(dice_, kSpeedNoise) * Seconds(kTick);
  switch (order_) {
    case Order::kEqually:
      ReadEqually(cursors, budget);
      break;
    case Order::kByBacklog:
      ReadByBacklog(cursors, budget);
      break;
    case Order::kByFetch:
      ReadFetches(cursors, budget);
      break;
  }
}

void Worker::ReadFetches(std::span<Cursor* const> cursors, double budget) {
  const auto waits = [](const Cursor* cursor) { return Backlog(cursor) > 0; };
  while (budget > 0 && std::ranges::any_of(cursors, waits)) {
    Cursor& cursor = *cursors[turn_ % cursors.size()];
    const double taken = Take(cursor, std::min(budget, left_of_fetch_));
    budget -= taken;
    left_of_fetch_ -= taken;
    if (left_of_fetch_ > 0 && waits(&cursor)) continue;
    ++turn_;
    left_of_fetch_ = std::min(fetch_, Backlog(cursors[turn_ % cursors.size()]));
  }
}

}  // namespace lagwatch::days
