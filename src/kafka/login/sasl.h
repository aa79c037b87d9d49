// Chooses the SASL mechanism, and gathers what it needs from the settings.
#pragma once

#include <optional>
#include <string>

#include "kafka/login/client_settings.h"
#include "kafka/login/kerberos.h"
#include "kafka/login/token_login.h"

namespace lagwatch::kafka {

// How to log in.
struct Login {
  std::string mechanism;  // As brokers name it.
  // For PLAIN and SCRAM. As a librdkafka property, a password would lose its leading spaces.
  std::string username;
  std::string password;
  bool delegation_token = false;  // The two are a token's id and HMAC.
  std::optional<KerberosLogin> kerberos;
  std::optional<TokenLogin> tokens;

  bool operator==(const Login&) const = default;
};

// Takes the SASL settings. Throws BadSetting for one that is missing, or that the mechanism has no
// use for. For Amazon MSK, the region may come from the host names in `servers`.
Login TakeSasl(ClientSettings& settings, const std::string& servers);

}  // namespace lagwatch::kafka
