// Keeps a diagnosis from changing with each poll's evidence.
#pragma once

#include "diagnosis/timing.h"
#include "model/diagnosis.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// It lasts for one spell of trouble. A first cause is shown at once, and so is one that comes with
// a new status. Another must be found in every poll for half a window. A cause gives way to
// `undetermined` only after five times as long, or when the member that it blames has gone. For the
// calculator's thread.
class Debouncer {
 public:
  // Returns what to show.
  const Diagnosis& Note(Diagnosis found, const GroupReport& group, Instant now,
                        const Timing& timing);

 private:
  struct Rival {
    Diagnosis diagnosis;
    Instant since;
  };

  [[nodiscard]] bool IsOutdated(const GroupReport& group) const;

  Diagnosis shown_;
  Status status_ = Status::kUnknown;  // With which it was last found.
  Instant confirmed_;
  OnDemand<Rival> rival_;  // What the last poll found, if that is not what is shown.
};

}  // namespace lagwatch::diagnosis
