// The things that go wrong. What each must raise is in expectations.py.
#pragma once

#include <cstddef>
#include <functional>
#include <generator>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "consumer.h"
#include "world.h"

namespace lagwatch::days {

// The truth about one incident. A time is absent if the run ended first.
struct Incident {
  std::string_view kind;
  Time began;
  // When the grace period began: for a stall, when a readable record first waited.
  std::optional<Time> evident;
  Time grace{};
  std::optional<Time> mended;
  std::optional<Time> recovered;  // The group had caught up again.
  bool lost_records = false;
};

struct Scene {
  World& world;
  Consumer& consumer;
  Incident& incident;
};

// A script breaks something, and yields each condition that it waits for. When it ends, the group
// is mended.
using Until = std::function<bool()>;
// With the default allocator, GCC 15 warns of a mismatched delete.
using Script = std::generator<Until, void, std::allocator<std::byte>>;

struct IncidentKind {
  std::string_view name;
  bool (*can_befall)(const Consumer&);
  Script (*play)(Scene);
  bool needs_more_than_describe = false;
};

std::span<const IncidentKind> IncidentKinds();

// False for what is over in a moment, and leaves nothing to diagnose.
bool HasLastingCause(const IncidentKind& kind);

// Its records come so fast that the first few, which might be markers, make no difference.
bool IsBusy(const Consumer& consumer);

}  // namespace lagwatch::days
