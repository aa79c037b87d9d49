// How many members a group needs. docs/diagnosis.md has the method.
#pragma once

#include <cstdint>
#include <span>

#include "diagnosis/consumers.h"
#include "diagnosis/timing.h"
#include "diagnosis/writes.h"
#include "model/units.h"

namespace lagwatch::diagnosis {

struct SizingFacts {
  enum class Situation : std::uint8_t {
    kUnmeasured,  // Its consumers' paces are not known, as just after a rebalance.
    kNoMembers,
    kHindered,  // By something that more members would not mend.
    kMeasured,
  };

  Situation situation = Situation::kUnmeasured;
  std::int32_t members = 0;
  std::int32_t idle_members = 0;
  bool shares = false;  // Every member can read every partition.
  bool has_backlog = false;
  Load load;
  std::span<const Pace> paces;  // For a share group, one for all its members.
};

// Whether the consumer will not stay within the target as things are.
bool IsPressed(const Pace& pace, const Timing& timing);

// The number rises only while members read as fast as they can and that is not enough. It falls
// only to what members have been seen to manage, with room to spare. The gap between the two is
// what keeps an autoscaler from hunting. For the calculator's thread.
class Sizing {
 public:
  // Unknown until there has been evidence. It then stands until there is new evidence.
  Maybe<std::int32_t> Note(const SizingFacts& facts, Instant now, const Timing& timing);

 private:
  // The group as it was when more members were last asked for.
  struct Request {
    std::int32_t members = 0;
    std::int32_t asked = 0;
    double read = 0;
  };

  // The group as it was when it last could not keep up.
  struct Shortfall {
    std::int32_t members = 0;
    double writes = 0;
    double capacity = 0;
  };

  void FollowWrites(const SizingFacts& facts, Instant now, const Timing& timing);
  void LearnCapacity(const SizingFacts& facts);
  void Grow(const SizingFacts& facts, const Timing& timing);
  void Shrink(const SizingFacts& facts);
  [[nodiscard]] std::int32_t Fit(const SizingFacts& facts, double demand) const;

  Maybe<std::int32_t> needed_;
  double needed_at_ = 0;  // The peak with which `needed_` is known to be enough.
  double capacity_ = 0;   // Offsets a second that one member can read, at least.
  double peak_ = 0;       // Of the writes. It fades.
  Maybe<Instant> noted_;
  Instant last_busy_;
  OnDemand<Request> request_;
  OnDemand<Shortfall> too_few_;
};

}  // namespace lagwatch::diagnosis
