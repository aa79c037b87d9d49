#include "fate.h"

#include <algorithm>

namespace lagwatch::days {

Fate::Fate(World& world, Consumer& consumer, IncidentCounts& counts)
    : world_(world), consumer_(consumer), counts_(counts) {
  if (consumer.habits.born < 0s) {
    Rest(1h);
  } else {
    next_ = consumer.habits.born;
    consumer.faults.absent = true;  // A new service begins with its incident.
  }
}

void Fate::Rest(Time least) {
  next_ =
      std::max(0s, world_.now) + least + world_.dice.Between(0s, 2 * world_.plan.between_incidents);
  consumer_.runs = 0;
}

void Fate::Act() {
  if (!consumer_.in_incident && IsRipe()) Begin();
  if (!consumer_.in_incident) return;
  incidents_.back().lost_records |= std::ranges::any_of(consumer_.cursors, [&](const Cursor& c) {
    return c.commit && *c.commit + consumer_.habits.commits_short_by < c.Log().start;
  });
  if (script_) {
    Play();
  } else {
    AwaitRecovery();
  }
}

bool Fate::IsRipe() const {
  if (world_.now < next_ || consumer_.cursors.empty()) return false;
  if (!consumer_.Exists()) return true;
  // Until it has been seen at work, a group without members looks like one that is abandoned.
  if (consumer_.UsualPause() >= 1min && consumer_.runs < 3) return false;
  // Until its turn, nothing would be wrong with a job.
  return consumer_.habits.schedule != Schedule::kTurns || consumer_.TurnIsDue();
}

const IncidentKind* Fate::Choose() {
  if (!world_.plan.may_read && !IsBusy(consumer_)) return nullptr;
  const IncidentKind* rarest = nullptr;
  double least = 0;
  for (const IncidentKind& kind : IncidentKinds()) {
    if (world_.plan.for_diagnosis && !HasLastingCause(kind)) continue;
    if (!kind.can_befall(consumer_) || (kind.needs_more_than_describe && !world_.plan.may_read))
      continue;
    const double count = counts_[kind.name] + world_.dice.Real(0, 1);  // Chance breaks ties.
    if (rarest != nullptr && count >= least) continue;
    rarest = &kind;
    least = count;
  }
  return rarest;
}

void Fate::Begin() {
  const IncidentKind* kind = Choose();
  if (kind == nullptr) {
    next_ = kNever;
    return;
  }
  ++counts_[kind->name];
  consumer_.in_incident = true;
  script_ = kind->play({world_, consumer_, incidents_.emplace_back(kind->name, world_.now)});
  awaited_ = script_->begin();
}

void Fate::Play() {
  while (*awaited_ != script_->end()) {
    if (!(**awaited_)()) return;
    ++*awaited_;
  }
  awaited_.reset();
  script_.reset();
  consumer_.Mend();
  incidents_.back().mended = world_.now;
}

void Fate::AwaitRecovery() {
  Incident& incident = incidents_.back();
  if (consumer_.caught_up < incident.mended) return;
  incident.recovered = world_.now;
  consumer_.in_incident = false;
  Rest(90min);  // Longer than any alert may linger.
}

}  // namespace lagwatch::days
