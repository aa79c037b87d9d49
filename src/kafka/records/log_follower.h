#pragma once

#include "kafka/environment.h"
#include "kafka/records/reader_settings.h"

namespace lagwatch::kafka {

// A LogFollower on librdkafka, with a thread of its own. A record is seen at most `delay` late:
// letting records gather costs both sides far less.
Session::Opened<LogFollower> OpenLogFollower(ReaderSettings settings, Duration delay);

}  // namespace lagwatch::kafka
