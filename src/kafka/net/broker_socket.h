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
  // Where a name has several addresses, which to begin with: the last that worked, or the one after
  // the last that did not. All connections to the address share it.
  std::shared_ptr<std::size_t> next_endpoint;
};

// Starts to resolve, connect and log in, and returns at once. The work is done on the thread that
// runs `io`, which alone may use the result. A failure comes as an event of the connection.
std::unique_ptr<Connection> OpenConnection(const std::shared_ptr<asio::io_context>& io,
                                           std::shared_ptr<const ConnectionSettings> settings,
                                           Destination destination);

}  // namespace lagwatch::kafka
