// Turns a failed connection into a cause and a fix. A broker that expects another protocol, or a
// login, just closes the connection. So the cause is guessed from how far the connection got.
#pragma once

#include <cstdint>
#include <string>

#include "kafka/connection_error.h"
#include "kafka/login/login_keeper.h"
#include "kafka/protocol/handshake.h"

namespace lagwatch::kafka {

// How far a connection has got, more finely than Step.
enum class Stage : std::uint8_t {
  kResolving,
  kConnecting,
  kTlsHandshake,
  kAskingVersions,
  kLoggingIn,
  kAwaitingFirstAnswer,
  kWorking,
};

Step StepOf(Stage stage);

// For a socket's or OpenSSL's error. `tls_reason` is OpenSSL's code for it, or zero.
ConnectionError ExplainHangUp(Stage stage, const Credentials& credentials, std::string message,
                              int tls_reason);
// For an answer whose first four bytes, `size`, cannot be a size.
ConnectionError ExplainBadSize(std::uint32_t size);
// For a response with an error.
ConnectionError ExplainRefusal(const SaslHandshake::Response& response);
ConnectionError ExplainRefusal(const SaslAuthenticate::Response& response,
                               const LoginKeeper& login);

}  // namespace lagwatch::kafka
