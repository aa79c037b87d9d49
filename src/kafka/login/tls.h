#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/connection_error.h"
#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// What librdkafka's properties cannot say about TLS.
struct TlsChecks {
  bool verify = true;
  std::string server_name;  // If set, every broker must prove this name instead of its own.
  // When the files that OpenSSL reads itself last changed, so that an update reconnects.
  std::vector<std::filesystem::file_time_type> trust_changed;

  bool operator==(const TlsChecks&) const = default;
};

// Takes the TLS settings, and puts their files' content into the properties. Throws BadSetting.
TlsChecks TakeTls(ClientSettings& settings);

// Why a certificate in a broker's chain is refused, if it is. `error` is OpenSSL's verdict on it,
// and is updated.
std::optional<ConnectionError> CertificateFault(const TlsChecks& checks, std::string_view der,
                                                int depth, int& error);

}  // namespace lagwatch::kafka
