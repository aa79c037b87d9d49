#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "config/configuration.h"
#include "http/connections.h"
#include "http/protection.h"
#include "http/route.h"

namespace lagwatch::http {

// The HTTP endpoint. The first route that fits a request answers it, on the thread of its
// connection.
class Server {
 public:
  // A request's line and headers together. No request may have a body.
  static constexpr std::size_t kMaxRequestBytes = 32'768;

  // Takes the port, and throws std::runtime_error with the cause and the fix if it cannot. Clients
  // wait until Start.
  Server(const config::Address& address, std::vector<Route> routes, const Protection& protection,
         ConnectionLimits limits = {});
  // Cuts every connection.
  ~Server();

  // Starts to accept connections, on a thread of its own. Call it once.
  void Start();

  // Passwords apply from the next request, TLS from the next connection. Safe from any thread.
  void Protect(const Protection& protection);

  // With the port that was taken, if 0 was asked for.
  [[nodiscard]] const config::Address& Address() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace lagwatch::http
