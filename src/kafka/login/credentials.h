#pragma once

#include <expected>
#include <string>
#include <vector>

#include "config/settings.h"
#include "kafka/login/client_settings.h"
#include "kafka/login/sasl.h"
#include "kafka/login/tls.h"

struct rd_kafka_s;
struct rd_kafka_conf_s;

namespace lagwatch::kafka {

// A connection's settings together with the present content of every file they name. The client
// library reads these once, so the poller reads them again at each poll and reconnects when the
// result differs. Tokens and tickets are no part of it: a Client renews those. No error shows a
// secret.
class Credentials {
 public:
  // Reads and checks everything without touching the network. A flag beats a property, which beats
  // the properties file. The error names the cause and the fix.
  static std::expected<Credentials, std::string> Read(const config::Connection& connection);

  // Comma-separated host:port.
  [[nodiscard]] const std::string& Servers() const { return servers_; }

  // Sets all but the servers on a new handle's configuration.
  [[nodiscard]] std::expected<void, std::string> Install(rd_kafka_conf_s* conf) const;

  // What a Client must do itself, beyond Install.
  [[nodiscard]] const TlsChecks& Tls() const { return tls_; }
  [[nodiscard]] const Login& Sasl() const { return login_; }
  [[nodiscard]] bool UsesTls() const { return SecurityProtocol().ends_with("ssl"); }
  [[nodiscard]] bool UsesSasl() const { return SecurityProtocol().starts_with("sasl"); }
  [[nodiscard]] bool Traced() const { return properties_.contains("debug"); }

  // Settings that are accepted, but that the user should know the effect of.
  [[nodiscard]] const std::vector<std::string>& Warnings() const { return warnings_; }

  bool operator==(const Credentials&) const = default;

 private:
  explicit Credentials(const config::Connection& connection);
  [[nodiscard]] const std::string& SecurityProtocol() const {
    return properties_.at("security.protocol");
  }

  std::string servers_;
  Properties properties_;
  TlsChecks tls_;
  Login login_;
  std::vector<std::string> warnings_;
};

}  // namespace lagwatch::kafka
