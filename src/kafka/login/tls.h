// The TLS settings for brokers, and the checks of a broker's certificate that lagwatch's own
// connections and librdkafka's share. The checks are safe from any thread.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/connection_error.h"
#include "kafka/login/certificates.h"
#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// The TLS settings that librdkafka has no property for.
struct TlsChecks {
  bool verify = true;
  std::string server_name;  // If set, every broker must prove this name instead of its own.
  // Of a trust store without any authority: a broker must show one of these very certificates.
  std::set<std::string, std::less<>> pinned;
  // When the files that OpenSSL reads itself last changed, so that an update reconnects.
  std::vector<std::filesystem::file_time_type> trust_changed;

  bool operator==(const TlsChecks&) const = default;
};

// Takes the TLS settings, and puts their files' content into the properties. Throws BadSetting.
TlsChecks TakeTls(ClientSettings& settings);

// Takes the file `name`.location, or else the text `name`.pem. The file wins because flags name
// files. None if neither is set. Throws BadSetting.
std::optional<Store> TakeStore(ClientSettings& settings, const std::string& name,
                               const std::string& password);
// Takes the client certificate that the settings under `prefix` give, if any: the one for the
// brokers, or for the token server. Throws BadSetting.
std::optional<Identity> TakeIdentity(ClientSettings& settings, const std::string& prefix);

// librdkafka compares [::1], brackets and all, with a certificate's host names, and reports a
// mismatch. This clears that `error` if the certificate holds the IPv6 address in `host_and_port`.
void AcceptIpv6Address(std::string_view host_and_port, std::string_view der, int& error);

// Why a certificate in a broker's chain is refused, if it is. `error` is OpenSSL's verdict on it,
// and is updated.
std::optional<ConnectionError> CertificateError(const TlsChecks& checks, std::string_view der,
                                                int depth, int& error);

}  // namespace lagwatch::kafka
