#include "true_cause.h"

#include <algorithm>

namespace lagwatch::days {
namespace {

TrueCause At(Cause cause, const Consumer& consumer, auto at_fault) {
  TrueCause truth{cause};
  for (const Cursor& cursor : consumer.cursors) {
    if (!at_fault(cursor)) continue;
    const bool owned = consumer.MemberCount() > 0 && cause != Cause::kUnreadPartition &&
                       cause != Cause::kOpenTransaction;
    truth.places.push_back(
        {cursor.stream->name, cursor.id, owned ? consumer.ClientId(consumer.OwnerOf(cursor)) : ""});
  }
  return truth;
}

TrueCause Stuck(const Consumer& consumer) {
  TrueCause truth = At(Cause::kStuckGroup, consumer, [&](const Cursor& cursor) {
    return cursor.stuck || consumer.faults.frozen;
  });
  const auto same_member = [&](const TrueCause::Place& place) {
    return place.client_id == truth.places.front().client_id;
  };
  if (std::ranges::all_of(truth.places, same_member)) truth.cause = Cause::kStuckMember;
  if (truth.places.size() == 1) truth.cause = Cause::kStuckPartition;
  return truth;
}

}  // namespace

bool TrueCause::Admits(const Diagnosis& diagnosis) const {
  if (diagnosis.cause == Cause::kUndetermined && !diagnosis.partition) return true;
  return std::ranges::any_of(places, [&](const Place& place) {
    return (diagnosis.topic.empty() || diagnosis.topic == place.topic) &&
           diagnosis.partition.Or(place.partition) == place.partition &&
           (diagnosis.client_id.empty() || diagnosis.client_id == place.client_id);
  });
}

bool TrueCause::IsToldBy(const Diagnosis& diagnosis) const {
  if (diagnosis.cause != cause || !Admits(diagnosis)) return false;
  const bool names_owner = diagnosis.client_id.empty() == places.front().client_id.empty();
  switch (cause) {
    case Cause::kStuckPartition:
    case Cause::kReplayLoop:
    case Cause::kHotPartition:
    case Cause::kUnreadPartition:
    case Cause::kOpenTransaction:
      return diagnosis.partition && names_owner;
    case Cause::kStuckMember:
    case Cause::kSlowMember:
      return names_owner;
    case Cause::kProducerSurge:
      return !diagnosis.topic.empty();
    default:
      return true;
  }
}

std::optional<TrueCause> FindTrueCause(const Consumer& consumer) {
  const Faults& faults = consumer.faults;
  const auto any = [&](auto at_fault) { return std::ranges::any_of(consumer.cursors, at_fault); };
  const auto all = [](const Cursor&) { return true; };
  const auto hangs = [](const Cursor& c) {
    return c.stream->partitions[c.id].hangs_since.has_value();
  };
  const auto hot = [](const Cursor& c) { return c.stream->partitions[c.id].hot_key > 0; };
  const auto stuck = [](const Cursor& c) { return c.stuck; };
  const auto unread = [&](const Cursor& c) {
    return !c.noticed || (faults.second_topic_absent && c.stuck);
  };
  const auto surges = [&](const Cursor& c) {
    return c.stream->surge > 1 || (faults.flooded && c.stream == consumer.streams.front());
  };
  const auto slow = [&](const Cursor& c) { return consumer.OwnerOf(c) == faults.slow_member; };
  const bool has_commits = any([](const Cursor& c) { return c.commit.has_value(); });

  if (any(hangs)) return At(Cause::kOpenTransaction, consumer, hangs);
  if (faults.rebalancing || faults.keeps_rebalancing) return At(Cause::kRebalancing, consumer, all);
  if (faults.absent || !has_commits || (faults.frozen && consumer.MemberCount() == 0))
    return At(Cause::kNoMembers, consumer, all);
  if (any(unread)) return At(Cause::kUnreadPartition, consumer, unread);
  if (faults.replays) return At(Cause::kReplayLoop, consumer, stuck);
  if (faults.frozen || any(stuck)) return Stuck(consumer);
  if (faults.slow_member) return At(Cause::kSlowMember, consumer, slow);
  if (faults.member_speed || faults.slowed_to) return At(Cause::kSlowGroup, consumer, all);
  if (any(hot)) return At(Cause::kHotPartition, consumer, hot);
  if (any(surges)) return At(Cause::kProducerSurge, consumer, surges);
  return std::nullopt;
}

}  // namespace lagwatch::days
