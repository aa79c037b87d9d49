#include "kafka/net/hang_ups.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <openssl/ssl.h>

#include <utility>

#include "model/text.h"

namespace lagwatch::kafka {
namespace {

constexpr const char* kSwitchTlsOn = "if the listener expects TLS, set --tls.enabled";

bool RefusesOurCertificate(int tls_reason) {
  return tls_reason == SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED ||
         tls_reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE ||
         tls_reason == SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN ||
         tls_reason == SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED ||
         tls_reason == SSL_R_SSLV3_ALERT_CERTIFICATE_REVOKED ||
         tls_reason == SSL_R_TLSV1_ALERT_UNKNOWN_CA;
}

}  // namespace

Step StepOf(Stage stage) {
  switch (stage) {
    case Stage::kResolving:
      return Step::kName;
    case Stage::kConnecting:
      return Step::kConnection;
    case Stage::kTlsHandshake:
      return Step::kTls;
    case Stage::kLoggingIn:
      return Step::kLogin;
    default:
      return Step::kAnswer;
  }
}

ConnectionError ExplainHangUp(Stage stage, const Credentials& credentials, std::string message,
                              int tls_reason) {
  if (stage == Stage::kResolving) return Refused(Step::kName, std::move(message));
  if (RefusesOurCertificate(tls_reason)) {
    return Refused(Step::kTls, std::move(message),
                   "the broker wants a client certificate that it trusts; check --tls.cert-file");
  }
  // In TLS 1.2 a missing certificate can be refused with a general alert.
  if (stage == Stage::kTlsHandshake && tls_reason >= SSL_AD_REASON_OFFSET) {
    return Refused(Step::kTls, std::move(message),
                   "check ssl.enabled.protocols, ssl.cipher.suites and the client certificate");
  }
  const bool no_tls_reply = tls_reason == 0 || tls_reason == SSL_R_WRONG_VERSION_NUMBER;
  if (stage == Stage::kTlsHandshake && no_tls_reply) {
    return {Step::kTls, "the TLS handshake broke off: " + message,
            "the listener seems not to use TLS; check --tls.enabled"};
  }
  if (stage == Stage::kAskingVersions) {
    // In TLS 1.3 the client's handshake ends before the broker has judged its certificate.
    return {Step::kTls, "disconnected at the first request: " + message,
            credentials.UsesTls()
                ? "if the listener expects a client certificate, check --tls.cert-file"
                : kSwitchTlsOn};
  }
  if (stage == Stage::kAwaitingFirstAnswer && !credentials.UsesSasl()) {
    return {Step::kLogin, "disconnected at the first question: " + message,
            "if the listener expects a login, set --sasl.enabled"};
  }
  if (stage >= Stage::kLoggingIn) return {StepOf(stage), "disconnected: " + message};
  return {StepOf(stage), std::move(message)};
}

ConnectionError ExplainBadSize(std::uint32_t size) {
  constexpr std::uint32_t kTlsAlert = 0x1503;
  if (size >> 16 == kTlsAlert) return {Step::kTls, "the answer is a TLS alert", kSwitchTlsOn};
  return {Step::kAnswer, "the answer is not in Kafka's protocol",
          "check that this is a broker's client port"};
}

ConnectionError ExplainRefusal(const SaslHandshake::Response& response) {
  if (response.error == Error::kIllegalSaslState) {
    return Refused(Step::kLogin, "the broker expects no SASL handshake",
                   "the listener seems not to use SASL; check --sasl.enabled");
  }
  return Refused(
      Step::kLogin,
      absl::StrCat("the SASL handshake failed with ", Name(response.error),
                   "; the listener offers ", ValidText(absl::StrJoin(response.mechanisms, ", "))),
      "check --sasl.mechanism");
}

ConnectionError ExplainRefusal(const SaslAuthenticate::Response& response,
                               const LoginKeeper& login) {
  const std::string message = login.HideSecrets(response.error_message);
  const std::string said = message.empty() ? Name(response.error) : ValidText(message);
  return Refused(Step::kLogin, "SASL authentication error: " + said,
                 login.GetCredentials().Sasl().password.empty()
                     ? ""
                     : "check --sasl.username and the password");
}

}  // namespace lagwatch::kafka
