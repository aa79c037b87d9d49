#include "lag/forecasts.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lagwatch::lag {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// The partition is taken to go on filling as fast as its backlog did.
double HeadroomBySize(const PartitionLag& row, const PartitionLog* log, std::int64_t limit) {
  if (log == nullptr || log->size->bytes_per_offset <= 0 || row.lag <= 0 || row.seconds <= 0.0F)
    return kNever;
  const double unread_bytes = static_cast<double>(*row.lag) * log->size->bytes_per_offset;
  return *row.seconds * (static_cast<double>(limit) - unread_bytes) / unread_bytes;
}

}  // namespace

Maybe<float> CatchUpSeconds(const TopicLag& lag, const TopicTotals& totals, const Rates& rates,
                            const Trend& trend, const TopicContext& context) {
  // Lag always grows between two commits, so a group with no more than that is not behind.
  const Duration usual = context.commit_interval + (2 * context.precision->interval);
  if (!totals.facts.worst_wait || totals.least_seconds <= Seconds(usual)) return std::nullopt;
  // Every partition must get there, however fast the others are.
  if (totals.IsAnyOverdue(context) || totals.held || totals.losing) return std::nullopt;
  // The rates must cover a job's pause as well as its run.
  if (rates.Length() < context.commit_interval) return std::nullopt;
  if (trend.GetDirection() == Trend::Direction::kLosingGround || trend.LastTroughRose())
    return std::nullopt;
  if (totals.moved && !rates.StillGaining()) return std::nullopt;

  const double gain = lag.consume_rate.Or(0) - lag.produce_rate.Or(0);
  if (gain <= 0 || !lag.lag_sum) return std::nullopt;
  return static_cast<float>(static_cast<double>(*lag.lag_sum) / gain);
}

Maybe<float> RetentionHeadroom(const TopicLag& lag, const TopicTotals& totals, TopicLog& topic) {
  const bool bounded = lag.seconds && std::isfinite(*lag.uncertainty_seconds);
  if (!bounded || totals.most_seconds == 0 || !topic.retention) return std::nullopt;
  const Retention& retention = *topic.retention;
  double headroom = kNever;
  if (retention.bytes) {
    for (const PartitionLag& row : lag.partitions)
      headroom =
          std::min(headroom, HeadroomBySize(row, topic.Partition(row.partition), *retention.bytes));
    // retention.bytes may delete sooner than retention.ms, so no forecast is made until the size is
    // known.
    if (headroom == kNever) return std::nullopt;
  }
  if (retention.deletes_after)
    headroom = std::min(headroom, Seconds(*retention.deletes_after) - *lag.seconds);
  return headroom == kNever ? std::nullopt : Maybe(static_cast<float>(std::max(0.0, headroom)));
}

}  // namespace lagwatch::lag
