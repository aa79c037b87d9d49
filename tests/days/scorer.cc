#include "scorer.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <stdexcept>

namespace lagwatch::days {
namespace {

constexpr Time kFallingBehindFor = 5min;  // The alert's `for`.
constexpr Time kGroupWait = 30s;          // Alertmanager's, before the first message.

std::string Named(const Diagnosis& diagnosis) {
  return absl::StrCat(Name(diagnosis.cause), " ", diagnosis.topic, " ", diagnosis.partition.Or(-1),
                      " ", diagnosis.client_id);
}

}  // namespace

void Scorer::Note(Time now, const Clients& clients, const Report& report) {
  for (const GroupReport& group : report.groups) {
    if (IsTrouble(group.status) != (group.diagnosis != nullptr))
      throw std::logic_error("the diagnosis of " + group.name.ToString() +
                             " does not go with its status");
  }
  for (const Clients::Group& group : clients.Groups()) {
    const Consumer& consumer = group.consumer;
    if (!consumer.in_incident) continue;
    const Incident& incident = group.fate->Incidents().back();
    Score& score = scores_[{consumer.name, incident.began}];
    const auto shown =
        std::ranges::lower_bound(report.groups, consumer.name, {}, &GroupReport::name);
    const bool listed = shown != report.groups.end() && shown->name == consumer.name;
    if (score.incident == nullptr) {
      score.incident = &incident;
      score.members = std::max({consumer.habits.members, consumer.MemberCount(),
                                listed ? shown->consumers_needed.Or(0) : 0});
    }
    if (!incident.mended) score.truth = FindTrueCause(consumer);
    if (listed && !incident.mended)
      score.asked_for_more |= shown->consumers_needed.Or(0) > score.members;
    if (listed && shown->diagnosis && score.truth) {
      Judge(now, *shown, score);
    } else {
      score.trouble_since.reset();
    }
  }
}

void Scorer::Judge(Time now, const GroupReport& group, Score& score) {
  const Diagnosis& diagnosis = *group.diagnosis;
  const bool open = diagnosis.cause == Cause::kUndetermined;
  const bool wrong = open ? !score.truth->Admits(diagnosis) : !score.truth->IsToldBy(diagnosis);
  const auto words = [&] {
    return absl::StrCat(now.count(), " ", Name(group.status), " ", Name(diagnosis.cause), ": ",
                        diagnosis.text);
  };
  if (score.incident->mended) {
    const bool other_cause = !open && diagnosis.cause != score.truth->cause;
    if (other_cause && score.wrong_in_recovery.empty()) score.wrong_in_recovery = words();
    return;
  }
  if (wrong && score.first_wrong.empty()) score.first_wrong = words();
  if (!open) {
    const std::string named = Named(diagnosis);
    if (!score.last_named.empty() && named != score.last_named) ++score.changes;
    score.last_named = named;
  }

  score.trouble_since = score.trouble_since.value_or(now);
  const Time wait = kGroupWait + (group.status == Status::kFallingBehind ? kFallingBehindFor : 0s);
  if (!score.said.empty() || now - *score.trouble_since < wait) return;
  score.said = words();
  score.verdict = open ? "undetermined" : "right";
  if (wrong) score.verdict = "wrong";
}

// The generator's names hold nothing that JSON would have to escape.
void Scorer::Write(std::ostream& out) const {
  for (const auto& [key, score] : scores_) {
    if (!score.incident->mended || !score.truth) continue;
    out << R"({"group":")" << key.first << R"(","began":)" << key.second.count() << R"(,"kind":")"
        << score.incident->kind << R"(","cause":")" << Name(score.truth->cause)
        << R"(","verdict":")" << score.verdict << R"(","said":")" << score.said
        << R"(","first_wrong":")" << score.first_wrong << R"(","wrong_in_recovery":")"
        << score.wrong_in_recovery << R"(","changes":)" << score.changes << R"(,"asked_for_more":)"
        << (score.asked_for_more ? "true" : "false") << "}\n";
  }
}

}  // namespace lagwatch::days
