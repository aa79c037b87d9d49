#include "diagnosis/debouncer.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace lagwatch::diagnosis {
namespace {

bool SameCulprit(const Diagnosis& a, const Diagnosis& b) {
  const auto key = [](const Diagnosis& diagnosis) {
    return std::tie(diagnosis.cause, diagnosis.topic, diagnosis.partition, diagnosis.client_id,
                    diagnosis.client_host);
  };
  return key(a) == key(b);
}

}  // namespace

const Diagnosis& Debouncer::Note(Diagnosis found, const GroupReport& group, Instant now,
                                 const Timing& timing) {
  const bool is_rival = rival_ && SameCulprit(rival_->diagnosis, found);
  const Instant found_since = is_rival ? rival_->since : now;
  const bool lasted = found.cause == Cause::kUndetermined
                          ? now - confirmed_ >= timing.window * 5 / 2
                          : now - found_since >= timing.window / 2;
  if (lasted || shown_.cause == Cause::kUndetermined || SameCulprit(shown_, found) ||
      IsOutdated(group)) {
    shown_ = std::move(found);
    status_ = group.status;
    confirmed_ = now;
    rival_.Reset();
  } else {
    rival_ = Rival{std::move(found), found_since};
  }
  return shown_;
}

bool Debouncer::IsOutdated(const GroupReport& group) const {
  // Data loss is the result of earlier trouble, so that trouble's cause still holds.
  const bool loss = group.status == Status::kDataLoss || status_ == Status::kDataLoss;
  // A slow member can leave a partition waiting for long enough to count as a stall.
  const bool starves = shown_.cause == Cause::kSlowMember || shown_.cause == Cause::kSlowGroup ||
                       shown_.cause == Cause::kHotPartition ||
                       shown_.cause == Cause::kProducerSurge;
  const bool behind = group.status == Status::kStalled || group.status == Status::kFallingBehind;
  if (group.status != status_ && !loss && !(starves && behind)) return true;

  const bool blames_member =
      shown_.cause == Cause::kSlowMember || shown_.cause == Cause::kStuckMember;
  if (!blames_member || !group.membership) return false;
  return std::ranges::none_of(group.membership->members, [&](const Member& member) {
    return member.client_id == shown_.client_id && member.host == shown_.client_host;
  });
}

}  // namespace lagwatch::diagnosis
