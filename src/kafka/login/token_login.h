// The settings of SASL OAUTHBEARER: where tokens come from.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kafka/login/aws_iam.h"
#include "kafka/login/client_settings.h"
#include "kafka/login/oauth.h"

namespace lagwatch::kafka {

using TokenSource =
    std::variant<TokenFile, FixedToken, SignedAssertion, TokenServer, UnsignedToken, AwsIam>;

struct TokenLogin {
  TokenSource source;
  std::vector<std::pair<std::string, std::string>> extensions;  // Names and values.

  bool operator==(const TokenLogin&) const = default;
};

// Takes those settings. It fetches no token. Throws BadSetting.
TokenLogin TakeTokenLogin(ClientSettings& settings);

}  // namespace lagwatch::kafka
