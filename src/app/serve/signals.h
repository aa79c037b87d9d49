#pragma once

#include <cstdint>

#include "model/units.h"

namespace lagwatch::app {

enum class Signal : std::uint8_t { kNone, kReload, kStop };

// Takes over SIGHUP, SIGINT and SIGTERM, and ignores SIGPIPE. Call it once, before any other
// thread starts. One second after SIGINT or SIGTERM the process exits with status 0, whatever its
// threads are stuck in: a silent broker, a hung mount or a full log pipe.
void CatchSignals();

// The last signal since the previous call, waiting up to `timeout` for one; kNone if none came. For
// one thread.
Signal WaitForSignal(Duration timeout);

}  // namespace lagwatch::app
