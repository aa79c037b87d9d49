#pragma once

#include <expected>
#include <string>
#include <vector>

#include "config/configuration.h"
#include "kafka/login/client_settings.h"
#include "kafka/login/sasl.h"
#include "kafka/login/tls.h"

struct rd_kafka_conf_s;

namespace lagwatch::kafka {

// A connection's settings together with the present content of every file they name. Both kinds of
// connection, lagwatch's own and librdkafka's, are made from these. The poller reads them again at
// each poll, and reconnects when the result differs. Tokens and tickets are no part of it: a
// LoginKeeper renews those.
//
// It is immutable, so any thread may read it. No error shows a secret.
class Credentials {
 public:
  // Reads and checks everything without touching the network. A flag beats a property, which beats
  // the properties file. The error names the cause and the fix.
  static std::expected<Credentials, std::string> Read(const config::Connection& connection);

  // The bootstrap servers; at least one.
  [[nodiscard]] const std::vector<config::Address>& Servers() const { return servers_; }

  // Sets all but the servers on a new librdkafka handle's configuration.
  [[nodiscard]] std::expected<void, std::string> Install(rd_kafka_conf_s* conf) const;
  // The value that a librdkafka property then has, in the library's own spelling; empty for none.
  [[nodiscard]] std::string Property(const char* name) const;

  // The parts that librdkafka has no property for.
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

  std::vector<config::Address> servers_;
  Properties properties_;
  TlsChecks tls_;
  Login login_;
  std::vector<std::string> warnings_;
};

// Comma-separated host:port.
std::string JoinAddresses(const std::vector<config::Address>& addresses);

}  // namespace lagwatch::kafka
