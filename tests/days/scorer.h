#pragma once

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <utility>

#include "clients.h"
#include "model/report.h"
#include "true_cause.h"

namespace lagwatch::days {

// Holds each poll's diagnoses against the truth. diagnoses.py explains what is scored.
class Scorer {
 public:
  // Throws unless exactly the groups in trouble have a diagnosis.
  void Note(Time now, const Clients& clients, const Report& report);
  // A line of JSON for each incident that has been mended.
  void Write(std::ostream& out) const;

 private:
  struct Score {
    const Incident* incident = nullptr;
    std::optional<TrueCause> truth;  // As it last was.
    std::optional<Time> trouble_since;
    std::string_view verdict = "no alert";
    std::string said;         // When the alert was due.
    std::string first_wrong;  // Before it was mended.
    std::string wrong_in_recovery;
    std::string last_named;
    int changes = 0;
    int members = 0;  // The most of members and `consumers_needed` as it began.
    bool asked_for_more = false;
  };

  static void Judge(Time now, const GroupReport& group, Score& score);

  std::map<std::pair<std::string, Time>, Score> scores_;  // By group and beginning.
};

}  // namespace lagwatch::days
