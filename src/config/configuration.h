// Validated settings for the whole process, as plain values. load.h makes them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "log/log.h"

namespace lagwatch::config {

struct Address {
  std::string host;  // Without brackets; empty for every interface.
  std::uint16_t port = 0;

  [[nodiscard]] std::string Text() const {
    return (host.contains(':') ? "[" + host + "]" : host) + ":" + std::to_string(port);
  }
  bool operator==(const Address&) const = default;
};

// Who may use the endpoint. Files are named here and read by http::Protection.
struct WebAccess {
  bool tls = false;
  std::string cert_file;
  std::string key_file;
  bool require_client_cert = false;
  std::string client_ca_file;
  std::string basic_auth_file;

  bool operator==(const WebAccess&) const = default;
};

struct Web {
  Address listen{.port = 9308};
  std::string telemetry_path = "/metrics";
  WebAccess access;

  bool operator==(const Web&) const = default;
};

// For `lagwatch describe`.
struct Describe {
  bool json = false;
  bool watch = false;
  bool all_groups = false;
  std::optional<bool> partitions;
  std::optional<OffsetCount> max_lag;
  std::optional<std::int32_t> max_lag_seconds;
  Duration settle_timeout = std::chrono::seconds(30);

  bool operator==(const Describe&) const = default;
};

// The settings that belong to no cluster.
struct Process {
  Web web;
  Describe describe;
  log::Level log_level = log::Level::kInfo;
  log::Format log_format = log::Format::kLogfmt;

  bool operator==(const Process&) const = default;
};

struct Configuration {
  Process process;
  std::vector<Cluster> clusters;  // At least one; their names differ.

  // For the user to read. None holds a secret.
  std::vector<std::string> given;     // Each setting, and where it came from; the weakest first.
  std::vector<std::string> ignored;   // Options that were given and have no effect in lagwatch.
  std::vector<std::string> warnings;  // What is allowed, but probably not what was meant.
};

}  // namespace lagwatch::config
