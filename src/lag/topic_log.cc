#include "lag/topic_log.h"

#include "lag/group_settings.h"

namespace lagwatch::lag {
namespace {

void UpdatePartition(PartitionLog& log, const PartitionSample& sample, PollTimes times,
                     const Precision& precision) {
  log.placement = sample.placement;
  log.first_reader = std::nullopt;
  log.growth = log.fresh && sample.end ? std::max<OffsetCount>(0, *sample.end - *log.end) : 0;
  log.fresh = sample.end && sample.asked >= times.oldest_shown;
  log.cut_back = sample.end && sample.end < log.end;
  if (log.cut_back) log.start = log.stable = std::nullopt;
  if (sample.end) {
    log.end = sample.end;
    log.end_read = sample.asked;
    log.end_answered = sample.answered;
    log.timeline.Observe(*sample.end, sample.asked, sample.answered, precision);
  }
  if (sample.start) {
    log.start = sample.start;
    log.start_read = times.began;
  }
}

}  // namespace

bool TopicLog::IsSameTopic(const TopicSample& sample) const {
  if (!sample.described) return true;
  // Without topic ids, only a loss of partitions gives a new topic away.
  return id_ == TopicId{} ? sample.partitions.size() >= partitions_.size() : sample.id == id_;
}

void TopicLog::Update(const TopicSample& sample, PollTimes times, const Precision& precision,
                      const config::Thresholds& thresholds) {
  exported_ = sample.exported;
  has_backlog = false;
  grown_.reset();
  if (sample.described) {
    id_ = sample.id;
    described_ = times.began;
  }
  if (sample.partitions.size() > partitions_.size()) partitions_.resize(sample.partitions.size());
  OffsetCount end_sum = 0;
  bool all_fresh = !partitions_.empty();
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    PartitionLog& log = partitions_[i];
    UpdatePartition(
        log, i < sample.partitions.size() ? sample.partitions[i] : PartitionSample{log.placement},
        times, precision);
    all_fresh &= log.fresh;
    end_sum = SaturatingSum(end_sum, std::to_underlying(log.end.Or(Offset{0})));
  }
  activity_.Note({.now = precision.now,
                  .end_sum = all_fresh ? Maybe(end_sum) : std::nullopt,
                  .poll_interval = precision.interval,
                  .warm_up = GroupSettings{thresholds}.WarmUp(),
                  .forget_after = thresholds.inactive_after});
}

const std::vector<PartitionId>& TopicLog::Grown() {
  if (grown_) return *grown_;
  grown_.emplace();
  for (PartitionId id = 0; id < PartitionCount(); ++id) {
    if (partitions_[id].growth > 0) grown_->push_back(id);
  }
  return *grown_;
}

void TopicLog::Thin(const Precision& precision) {
  for (PartitionLog& log : partitions_)
    log.timeline.Thin(log.start.Or(Offset{0}), log.first_reader, precision);
}

TopicReport TopicLog::MakeReport(Instant oldest_shown) const {
  TopicReport report{.name = name_, .exported = exported_, .described = described_ >= oldest_shown};
  activity_.Describe(report);
  report.partitions.reserve(partitions_.size());
  for (const PartitionLog& log : partitions_) {
    report.partitions.push_back({.placement = log.placement,
                                 .start = log.start_read >= oldest_shown ? log.start : std::nullopt,
                                 .end = log.end_read >= oldest_shown ? log.end : std::nullopt});
    if (!log.fresh) ++report.unknown_partitions;
  }
  return report;
}

}  // namespace lagwatch::lag
