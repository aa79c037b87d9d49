#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// What the client library's properties cannot say about TLS.
struct TlsChecks {
  bool verify = true;
  std::string server_name;  // If set, every broker must prove this name instead of its own.
  // When the files that the library reads itself last changed, so that an update reconnects.
  std::vector<std::filesystem::file_time_type> trust_changed;

  bool operator==(const TlsChecks&) const = default;
};

// Takes the TLS settings, and gives the library the content of their files. Throws BadSetting.
TlsChecks TakeTls(ClientSettings& settings);

// Why a certificate in a broker's chain is refused, with the fix; empty if it is good. `error` is
// OpenSSL's verdict on it, and is updated.
std::string CertificateFault(std::string_view der, int depth, const std::string& server_name,
                             int& error);

}  // namespace lagwatch::kafka
