// Reports for the tests of the history, the API and `describe`.
#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/report.h"

namespace lagwatch {

using namespace std::chrono_literals;

inline Moment At(Duration time) { return {Instant(time), WallTime(1'800'000'000s + time)}; }

inline GroupReport Live(std::string name, OffsetCount lag, Status status = Status::kOk,
                        double seconds = 1) {
  TopicLag topic{
      .topic = "orders",
      .partitions = {{.committed = Offset{5}, .lag = lag, .seconds = static_cast<float>(seconds)}},
      .lag_sum = lag,
      .seconds = seconds,
      .produce_rate = 3.0F,
      .consume_rate = 2.0F};
  return {.name = std::move(name),
          .state = GroupState::kStable,
          .status = status,
          .topics = {topic},
          .lag_sum = lag,
          .seconds = seconds};
}

// The rows of a group's first topic, to change within one statement.
class RowsOf {
 public:
  explicit RowsOf(GroupReport& group)
      : packed_(group.topics.at(0).partitions), rows_(packed_.Unpack()) {}
  RowsOf(const RowsOf&) = delete;
  RowsOf& operator=(const RowsOf&) = delete;
  ~RowsOf() { packed_ = PackedRows<PartitionLag>(rows_); }

  std::vector<PartitionLag>* operator->() { return &rows_; }

 private:
  PackedRows<PartitionLag>& packed_;
  std::vector<PartitionLag> rows_;
};

inline std::shared_ptr<Report> ReportOf(std::vector<GroupReport> groups, Duration time = 0s) {
  std::ranges::sort(groups, {}, &GroupReport::name);
  return std::make_shared<Report>(
      Report{.taken = At(time), .up = true, .groups = std::move(groups)});
}

inline std::shared_ptr<const Membership> Stable(std::vector<Member> members) {
  Membership membership{.state = GroupState::kStable, .members = std::move(members)};
  Sort(membership);
  return std::make_shared<const Membership>(std::move(membership));
}

inline Flags FlagsOf(Flag flag) {
  Flags flags;
  flags.Set(flag);
  return flags;
}

// Each partition holds the offsets from 20 to 100.
inline TopicReport Written(std::string name, std::size_t partitions) {
  const PartitionReport partition{.start = Offset{20}, .end = Offset{100}};
  return {.name = std::move(name), .partitions = std::vector(partitions, partition)};
}

// Two members share a client id and a host. "pod-1" is slow, and owns orders/1 and orders/2.
inline GroupReport WithSlowMember() {
  GroupReport group = Live("billing", 75, Status::kFallingBehind, 90);
  group.membership = Stable({{"id-0", "pod-0", "app", "/10.0.4.7", {{"orders", {0}}}},
                             {"id-1", "pod-1", "app", "/10.0.4.7", {{"orders", {1, 2}}}},
                             {"id-2", "pod-2", "spare", "/10.0.4.8"}});
  group.topics[0].partitions = {
      {Offset{95}, 5, 1.0F, 0, 0}, {Offset{70}, 30, 80.0F, 1, 1}, {Offset{60}, 40, 90.0F, 2, 1}};
  group.consumers_needed = 3;
  group.diagnosis = std::make_shared<const Diagnosis>(Diagnosis{
      Cause::kSlowMember, "orders", 2, "app", "/10.0.4.7", "app reads 12/s; its peers read 95/s"});
  return group;
}

inline GroupReport Blocked() {
  GroupReport group = Live("books", 9, Status::kBlocked, 1000);
  group.topics[0].blocker = OpenTransaction{0, Offset{5}, 17min, 42, "tx\x1b"};
  return group;
}

}  // namespace lagwatch
