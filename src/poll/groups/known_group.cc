#include "poll/groups/known_group.h"

namespace lagwatch::poll {

CoordinatorTrust Next(CoordinatorTrust trust, const CoordinatorEvidence& evidence) {
  using enum CoordinatorTrust::State;
  using Log = CoordinatorEvidence::Log;
  const CoordinatorTrust believed{.state = kBelieved, .term = evidence.term};
  if (trust.state == kNobody || trust.Believes(evidence.term)) return believed;

  const bool second_look = trust.state == kCatchingUp && trust.term == evidence.term;
  const Instant since = second_look ? trust.took_over : evidence.time;
  const bool caught_up =
      evidence.log == Log::kCaughtUp || (evidence.log == Log::kUnknown && second_look);
  if ((caught_up && !evidence.goes_back) || evidence.time - since >= kLongestCatchUp)
    return believed;
  return {.state = kCatchingUp, .term = evidence.term, .took_over = since};
}

LogCoverage Next(LogCoverage coverage, LogObservation observation) {
  using enum LogCoverage;
  switch (observation) {
    case LogObservation::kGroupChanged:
      return coverage == kAssumed ? kAwaited : coverage;
    case LogObservation::kReadToEnd:
      return coverage == kAwaited ? kMissing : coverage;
    case LogObservation::kRecordRead:
      return coverage == kUndecodable ? coverage : kSeen;
    case LogObservation::kGenerationRead:
      return kSeen;
    case LogObservation::kGenerationUndecodable:
      return kUndecodable;
    case LogObservation::kFollowingStopped:
      return IsCovered(coverage) ? kAssumed : coverage;
  }
  return coverage;
}

}  // namespace lagwatch::poll
