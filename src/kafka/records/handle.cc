#include "kafka/records/handle.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>
#include <vector>

#include "kafka/login/library_properties.h"
#include "kafka/login/sasl_client.h"
#include "log/log.h"

namespace lagwatch::kafka {
namespace {

// The library refuses a token that has expired, though a broker may still take it.
constexpr Duration kShortestTokenLife = std::chrono::seconds(1);

// GSSAPI's choice of ticket cache is per thread, and the library has a thread for each broker.
void UseTicketOnEveryThread(rd_kafka_conf_t* conf, LoginKeeper& login) {
  constexpr auto kOnThreadStart = [](rd_kafka_t*, rd_kafka_thread_type_t, const char*, void* used) {
    static_cast<const LoginKeeper*>(used)->UseTicketOnThisThread();
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  rd_kafka_conf_interceptor_add_on_new(
      conf, "kerberos",
      [](rd_kafka_t* handle, const rd_kafka_conf_t*, void* used, char*, size_t) {
        return rd_kafka_interceptor_add_on_thread_start(handle, "kerberos",
                                                        decltype(kOnThreadStart){}, used);
      },
      &login);
}

bool SetToken(rd_kafka_t* handle, const Token& token, const TokenLogin& login) {
  std::vector<const char*> words;
  for (const auto& [name, value] : login.extensions)
    words.insert(words.end(), {name.c_str(), value.c_str()});
  const WallTime expiry = Now().wall + std::max(token.lifetime, kShortestTokenLife);
  std::array<char, 512> unused{};  // The library's message quotes the token.
  return rd_kafka_oauthbearer_set_token(handle, token.value.c_str(),
                                        expiry.time_since_epoch().count(), "lagwatch", words.data(),
                                        words.size(), unused.data(),
                                        unused.size()) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_error_t* StartLogin(rd_kafka_t* handle, const Login& login) {
  if (login.tokens) return rd_kafka_sasl_background_callbacks_enable(handle);
  if (login.password.empty()) return nullptr;
  return rd_kafka_sasl_set_credentials(handle, login.username.c_str(), login.password.c_str());
}

// Makes a handle drop a silent broker, and soon find it again.
Properties Timeouts(Duration timeout) {
  const std::string limit = std::to_string(std::max(Millis(timeout), 1000));
  return {{"socket.timeout.ms", limit},
          {"socket.connection.setup.timeout.ms", limit},
          {"api.version.request.timeout.ms", limit},
          {"reconnect.backoff.max.ms", std::to_string(std::max(Millis(timeout / 10), 100))}};
}

}  // namespace

int Millis(Duration duration) {
  return static_cast<int>(std::clamp<Duration::rep>(duration.count(), 0, 300'000));
}

std::expected<std::unique_ptr<Handle>, std::string> Handle::Open(const ReaderSettings& settings,
                                                                 Properties tuning) {
  InitializeSasl();
  std::unique_ptr<Handle> self(new Handle(settings.login));
  const Credentials& credentials = settings.login->GetCredentials();
  if (credentials.Sasl().delegation_token)
    return std::unexpected("librdkafka cannot log in with a delegation token");
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  tuning.merge(Timeouts(settings.timeout));
  const auto configured =
      SetProperties(conf.get(), tuning)
          .and_then([&] { return credentials.Install(conf.get()); })
          .and_then([&] { return SetProperties(conf.get(), ReadOnlyProperties()); });
  if (!configured) return std::unexpected(configured.error());
  self->SetCallbacks(conf.get());

  std::array<char, 512> error{};
  self->handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), error.data(), error.size()));
  if (!self->handle_) return std::unexpected(error.data());
  std::ignore = conf.release();
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> refusal(
      StartLogin(self->Get(), credentials.Sasl()));
  if (refusal) return std::unexpected(rd_kafka_error_string(refusal.get()));
  // Only now, so that no connection logs in before the password is set.
  rd_kafka_brokers_add(self->Get(), settings.servers.c_str());
  return self;
}

std::optional<ConnectionError> Handle::LastError() const {
  const std::scoped_lock lock(mutex_);
  return last_error_;
}

void Handle::Note(ConnectionError error) {
  const std::scoped_lock lock(mutex_);
  // Keep an error that has a fix. librdkafka reports the same failure again in its own words,
  // without one.
  if (!last_error_ || last_error_->fix.empty()) last_error_ = std::move(error);
}

void Handle::SetCallbacks(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(conf, OnLog);
  rd_kafka_conf_set_error_cb(conf, OnError);
  rd_kafka_conf_set_ssl_cert_verify_cb(conf, OnCertificate);
  const Login& login = login_->GetCredentials().Sasl();
  if (login.tokens) {
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf, OnTokenDue);
    rd_kafka_conf_enable_sasl_queue(conf, 1);
  }
  if (login.kerberos) UseTicketOnEveryThread(conf, *login_);
}

void Handle::OnLog(const rd_kafka_t* handle, int /*level*/, const char* facility,
                   const char* text) {
  // These lines list the settings, and librdkafka hides only some of the secrets in them.
  if (std::string_view(facility) == "CONF") return;
  const LoginKeeper& login = *static_cast<Handle*>(rd_kafka_opaque(handle))->login_;
  const auto write = login.GetCredentials().Traced() ? log::Info : log::Debug;
  write("librdkafka",
        {{"cluster", login.Cluster()}, {"facility", facility}, {"text", login.HideSecrets(text)}});
}

void Handle::OnError(rd_kafka_t* /*handle*/, int code, const char* reason, void* self) {
  auto& handle = *static_cast<Handle*>(self);
  const auto note = [&](Step step) { handle.Note({step, handle.login_->HideSecrets(reason)}); };
  if (code == RD_KAFKA_RESP_ERR__RESOLVE) note(Step::kName);
  if (code == RD_KAFKA_RESP_ERR__TRANSPORT) note(Step::kConnection);
  if (code == RD_KAFKA_RESP_ERR__SSL) note(Step::kTls);
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION) note(Step::kLogin);
}

int Handle::OnCertificate(rd_kafka_t* /*handle*/, const char* address, int32_t /*broker*/,
                          int* error, int depth, const char* der, size_t size, char* /*reason*/,
                          size_t /*reason_size*/, void* self) {
  auto& handle = *static_cast<Handle*>(self);
  AcceptIpv6Address(address, {der, size}, *error);
  auto fault = CertificateError(handle.login_->GetCredentials().Tls(), {der, size}, depth, *error);
  if (!fault) return 1;
  handle.Note(std::move(*fault));
  return 0;
}

void Handle::OnTokenDue(rd_kafka_t* handle, const char* /*config*/, void* self) {
  const LoginKeeper& login = *static_cast<Handle*>(self)->login_;
  login.AwaitFirstAttempt();
  const auto token = login.CurrentToken();
  if (token && SetToken(handle, *token, *login.GetCredentials().Sasl().tokens)) return;
  // The library asks again in ten seconds.
  rd_kafka_oauthbearer_set_token_failure(
      handle, token ? "librdkafka refuses the token or its extensions" : "there is no SASL token");
}

}  // namespace lagwatch::kafka
