#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kafka/login/aws_iam.h"
#include "kafka/login/client_settings.h"
#include "kafka/login/kerberos.h"
#include "kafka/login/oauth.h"

namespace lagwatch::kafka {

// The part of a login that the client library's properties cannot carry.
struct Login {
  // For PLAIN and SCRAM. As a property, a password loses its leading spaces.
  std::string username;
  std::string password;
  std::optional<KerberosLogin> kerberos;
  std::optional<std::variant<TokenServer, TokenFile, AwsIam>> tokens;
  std::vector<std::string> token_extensions;  // Names and values in turn.

  bool operator==(const Login&) const = default;
};

// Takes the SASL settings. Throws BadSetting for one that is missing, or that the mechanism has no
// use for. The names of MSK's `servers` give its region.
Login TakeSasl(ClientSettings& settings, const std::string& servers);

}  // namespace lagwatch::kafka
