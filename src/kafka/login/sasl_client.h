#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kafka/connection_error.h"
#include "kafka/login/login_keeper.h"

namespace lagwatch::kafka {

// Loads Cyrus SASL's plug-ins, once. The library takes no lock for this, so call it before any
// librdkafka handle is opened too.
void InitializeSasl();

// The client's side of one SASL login. For one thread at a time.
class SaslClient {
 public:
  // A message for the broker, none once the login is complete, or why the login has failed.
  using Reply = std::expected<std::optional<std::string>, ConnectionError>;

  // `host` is the broker's, which Kerberos makes its principal from.
  static std::unique_ptr<SaslClient> Make(std::shared_ptr<const LoginKeeper> keeper,
                                          std::string host);
  virtual ~SaslClient() = default;

  // Takes the broker's answer to the last message; at first, nothing. Blocks on key derivation, on
  // the KDC, and until there is a first token.
  virtual Reply Next(std::string_view challenge) = 0;
};

}  // namespace lagwatch::kafka
