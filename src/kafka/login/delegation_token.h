// Logs in with a delegation token: SCRAM (RFC 5802), whose first message has the extension
// `tokenauth=true`. Neither Cyrus SASL nor librdkafka can send that, so the messages are put
// together here, from OpenSSL's functions.
#pragma once

#include <memory>

#include "kafka/login/sasl.h"
#include "kafka/login/sasl_client.h"

namespace lagwatch::kafka {

// The user of `login` is the token's id, and its password the token's HMAC.
std::unique_ptr<SaslClient> MakeDelegationTokenClient(const Login& login);

}  // namespace lagwatch::kafka
