// What every handle is opened with. Only the kafka layer includes this.
#pragma once

#include <algorithm>
#include <string>

#include "kafka/client.h"
#include "model/units.h"

namespace lagwatch::kafka {

// As the library's blocking calls take it.
inline int Millis(Duration duration) {
  return static_cast<int>(std::clamp<Duration::rep>(duration.count(), 0, 300'000));
}

// `more`, and the settings that make a handle drop a silent broker and soon find it again.
inline Properties Tuning(Duration timeout, Properties more) {
  const std::string limit = std::to_string(std::max(Millis(timeout), 1000));
  more.insert({{"socket.timeout.ms", limit},
               {"socket.connection.setup.timeout.ms", limit},
               {"api.version.request.timeout.ms", limit},
               {"socket.nagle.disable", "true"},
               {"reconnect.backoff.max.ms", std::to_string(std::max(Millis(timeout / 10), 100))}});
  return more;
}

}  // namespace lagwatch::kafka
