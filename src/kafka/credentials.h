#pragma once

#include <expected>
#include <map>
#include <string>

#include "config/settings.h"

struct rd_kafka_s;
struct rd_kafka_conf_s;

namespace lagwatch::kafka {

// A connection's settings together with the present content of every file they name. The client
// library reads these once, so the poller reads them again at each poll and reconnects when the
// result differs. No error shows a secret.
class Credentials {
 public:
  // Reads and checks everything without touching the network. The error names the cause and the
  // fix.
  static std::expected<Credentials, std::string> Read(const config::Connection& connection);

  // Comma-separated host:port.
  [[nodiscard]] const std::string& Servers() const { return servers_; }

  // Sets all but the servers on a new handle's configuration.
  [[nodiscard]] std::expected<void, std::string> Install(rd_kafka_conf_s* conf) const;

  bool operator==(const Credentials&) const = default;

 private:
  std::string servers_;
  std::map<std::string, std::string> properties_;
};

}  // namespace lagwatch::kafka
