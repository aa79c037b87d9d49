#include "history/history.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/report_queries.h"
#include "model/unknown_lag.h"

namespace lagwatch::history {
namespace {

constexpr std::uint32_t kSpanSeconds = History::kSpan.count();
constexpr std::size_t kAbandonedBytes = History::kMaxSharedBytes / 6;
constexpr std::size_t kMostPoints = 512;

template <typename T>
Maybe<float> Narrow(Maybe<T> value) {
  return static_cast<float>(value.Or(-1));
}

Levels LevelsOf(const GroupReport& group) {
  return {.lag = Narrow(group.lag_sum),
          // A lower bound would draw an old backlog as if it had just grown from nothing.
          .seconds = SecondsAreLowerBound(group) ? std::nullopt : Narrow(group.seconds),
          .produce_rate = Narrow(SumOf(group, &TopicLag::produce_rate)),
          .consume_rate = Narrow(SumOf(group, &TopicLag::consume_rate))};
}

// A group that has only just stopped does not count as abandoned: its last hour is what people come
// to see.
bool IsAbandoned(const GroupReport& group, WallTime now) {
  return group.state == GroupState::kEmpty &&
         std::ranges::none_of(group.topics, [&](const TopicLag& topic) {
           return topic.last_progress && now - *topic.last_progress < History::kSpan;
         });
}

// A power of two, which a track's storage grows to exactly, and which seldom changes.
std::size_t Quota(std::size_t points, std::size_t groups) {
  return std::bit_floor(
      std::clamp<std::size_t>(points / std::max<std::size_t>(groups, 1), 2, kMostPoints));
}

}  // namespace

void History::Append(std::shared_ptr<const Report> report) {
  const std::vector<GroupReport>& groups = report->groups;
  const auto abandoned = [now = report->taken.wall](const GroupReport& group) {
    return IsAbandoned(group, now);
  };
  const std::size_t abandoned_count = std::ranges::count_if(groups, abandoned);
  const std::size_t abandoned_quota = Quota(kAbandonedBytes / sizeof(Point), abandoned_count);
  const std::size_t quota =
      Quota((kMaxSharedBytes - kAbandonedBytes) / sizeof(Point), groups.size() - abandoned_count);

  members_.Append(*report);
  const std::scoped_lock lock(mutex_);
  if (!newest_) origin_ = report->taken;
  Realign(*report);
  const std::uint32_t now = SecondOf(*report);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    Extend(tracks_[i], abandoned(groups[i]) ? abandoned_quota : quota, now, groups[i]);
  }
  newest_.swap(report);
}

std::uint32_t History::SecondOf(const Report& report) const {
  return static_cast<std::uint32_t>((report.taken.steady - origin_.steady) /
                                    std::chrono::seconds(1));
}

void History::Realign(const Report& report) {
  if (newest_ && std::ranges::equal(newest_->groups, report.groups, {}, &GroupReport::name,
                                    &GroupReport::name))
    return;
  std::vector<Track> tracks(report.groups.size());
  for (std::size_t from = 0, to = 0; from < tracks_.size() && to < tracks.size();) {
    const auto order = newest_->groups[from].name <=> report.groups[to].name;
    if (order == 0) tracks[to] = std::move(tracks_[from]);
    if (order <= 0) ++from;
    if (order >= 0) ++to;
  }
  tracks_ = std::move(tracks);
}

// The hour has `quota` slots, and a track keeps the first point of each.
void History::Extend(Track& track, std::size_t quota, std::uint32_t now, const GroupReport& group) {
  const auto slot = [quota](std::uint32_t second) { return second * quota / kSpanSeconds; };
  const auto expired = [&](const Point& point) { return slot(point.second) + quota <= slot(now); };
  if (track.capacity() > quota) {
    Track thinned;
    for (const Point& point : track) {
      const bool taken = !thinned.empty() && slot(thinned.back().second) == slot(point.second);
      if (!taken && !expired(point)) thinned.push_back(point);
    }
    track.swap(thinned);
  }
  if (!track.empty() && slot(track.back().second) == slot(now)) {
    // Ages and rates take a poll or two to be known.
    const Levels& first = track.front().levels;
    if (track.size() == 1 && !(first.seconds && first.produce_rate))
      track.front() = {now, LevelsOf(group)};
    return;
  }
  track.erase(track.begin(), std::ranges::find_if_not(track, expired));
  // Points from under a larger quota may share a slot.
  if (track.size() == quota) track.erase(track.begin());
  track.push_back({now, LevelsOf(group)});
}

std::vector<HistoryPoint> History::Of(const Report& report, const GroupReport& group) const {
  std::vector<HistoryPoint> points;
  const std::scoped_lock lock(mutex_);
  if (const GroupReport* known = newest_ ? FindGroup(*newest_, group.name) : nullptr) {
    const std::uint32_t now = SecondOf(report);
    for (const auto& [second, levels] : tracks_[known - newest_->groups.data()]) {
      if (second >= now || now - second > kSpanSeconds) continue;
      points.push_back(
          {report.taken.ToWall(origin_.steady + std::chrono::seconds(second)), levels});
    }
  }
  points.push_back({report.taken.wall, LevelsOf(group)});
  return points;
}

WallTime History::Began() const {
  const std::scoped_lock lock(mutex_);
  return origin_.wall;
}

std::size_t History::Bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t bytes = tracks_.capacity() * sizeof(Track);
  for (const Track& track : tracks_) {
    if (track.capacity() > Track().capacity()) bytes += track.capacity() * sizeof(Point);
  }
  return bytes;
}

}  // namespace lagwatch::history
