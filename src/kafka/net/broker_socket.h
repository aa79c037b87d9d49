// lagwatch's own connections, over Asio. Only kafka/net includes this.
#pragma once

#include <cstddef>
#include <memory>

#include "kafka/environment.h"
#include "kafka/net/connection_settings.h"

namespace asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace lagwatch::kafka {

struct Destination {
  config::Address address;
  bool is_bootstrap = false;
  // Where a name has several addresses, each attempt begins with another, so that one which leads
  // nowhere does not hide the rest.
  std::size_t attempt = 0;
};

// Starts to resolve, connect and log in. The work is done while `io` runs.
std::unique_ptr<Connection> OpenConnection(const std::shared_ptr<asio::io_context>& io,
                                           std::shared_ptr<const ConnectionSettings> settings,
                                           Destination destination);

}  // namespace lagwatch::kafka
