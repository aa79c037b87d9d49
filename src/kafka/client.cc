#include "kafka/client.h"

#include <re2/re2.h>
#include <syslog.h>

#include <array>
#include <chrono>
#include <vector>

#include "kafka/login/library_properties.h"
#include "log/log.h"

namespace lagwatch::kafka {
namespace {

// GSSAPI's choice of ticket cache is per thread, and the library has a thread for each broker.
void UseTicketOnEveryThread(rd_kafka_conf_t* conf, KerberosTicket& ticket) {
  constexpr auto kOnThreadStart = [](rd_kafka_t*, rd_kafka_thread_type_t, const char*, void* used) {
    static_cast<const KerberosTicket*>(used)->UseOnThisThread();
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  rd_kafka_conf_interceptor_add_on_new(
      conf, "kerberos",
      [](rd_kafka_t* handle, const rd_kafka_conf_t*, void* used, char*, size_t) {
        return rd_kafka_interceptor_add_on_thread_start(handle, "kerberos",
                                                        decltype(kOnThreadStart){}, used);
      },
      &ticket);
}

std::expected<void, std::string> SetToken(rd_kafka_t* handle, const Token& token,
                                          const std::vector<std::string>& extensions) {
  std::vector<const char*> words;
  words.reserve(extensions.size());
  for (const auto& word : extensions) words.push_back(word.c_str());
  const auto expiry = std::chrono::floor<std::chrono::milliseconds>(
      std::chrono::system_clock::now().time_since_epoch() + token.lifetime);
  std::array<char, 512> unused{};  // The library's message quotes the token.
  if (rd_kafka_oauthbearer_set_token(handle, token.value.c_str(), expiry.count(), "lagwatch",
                                     words.data(), words.size(), unused.data(), unused.size())) {
    return std::unexpected("librdkafka refuses the token or its extensions");
  }
  return {};
}

rd_kafka_error_t* StartLogin(rd_kafka_t* handle, const Login& login) {
  if (login.tokens) return rd_kafka_sasl_background_callbacks_enable(handle);
  if (login.password.empty()) return nullptr;
  return rd_kafka_sasl_set_credentials(handle, login.username.c_str(), login.password.c_str());
}

// The library counts a group's coordinator as a first broker, and so would not connect to the real
// ones until its one-second timer. A call that needs a broker makes it, without waiting.
void ConnectNow(rd_kafka_t* handle) {
  const rd_kafka_metadata_t* metadata = nullptr;
  if (rd_kafka_metadata(handle, 0, nullptr, &metadata, 0) == RD_KAFKA_RESP_ERR_NO_ERROR)
    rd_kafka_metadata_destroy(metadata);
}

}  // namespace

std::expected<std::unique_ptr<Client>, std::string> Client::Open(const std::string& cluster,
                                                                 const Credentials& credentials,
                                                                 const Properties& tuning) {
  std::unique_ptr<Client> client(new Client(cluster, credentials));
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  const Properties defaults{{"client.id", "lagwatch"}, {"socket.keepalive.enable", "true"}};
  const auto configured =
      SetProperties(conf.get(), defaults)
          .and_then([&] { return SetProperties(conf.get(), tuning); })
          .and_then([&] { return credentials.Install(conf.get()); })
          .and_then([&] { return SetProperties(conf.get(), ReadOnlyProperties()); });
  if (!configured) return std::unexpected(configured.error());
  for (const auto& warning : credentials.Warnings()) {
    log::Warn("check the security settings", {{"cluster", cluster}, {"cause", warning}});
  }
  client->SetCallbacks(conf.get());

  std::array<char, 512> error{};
  client->handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), error.data(), error.size()));
  if (!client->handle_) return std::unexpected(error.data());
  std::ignore = conf.release();
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> refusal(
      StartLogin(client->Handle(), credentials.Sasl()));
  if (refusal) return std::unexpected(rd_kafka_error_string(refusal.get()));

  // A handle with a group id looks up its own coordinator, which makes a new cluster create
  // __consumer_offsets. Closing the consumer before it knows any broker prevents that, and the
  // admin calls still work.
  if (tuning.contains("group.id")) rd_kafka_consumer_close(client->Handle());
  rd_kafka_brokers_add(client->Handle(), credentials.Servers().c_str());
  if (tuning.contains("group.id")) ConnectNow(client->Handle());
  return client;
}

void Client::SetCallbacks(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(conf, OnLog);
  // Errors repeat the log, and one of them quotes a token server's whole answer.
  rd_kafka_conf_set_error_cb(conf, [](rd_kafka_t*, int, const char*, void*) {});
  rd_kafka_conf_set_ssl_cert_verify_cb(conf, OnCertificate);
  const Login& login = credentials_.Sasl();
  if (login.tokens) {
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf, OnTokenDue);
    rd_kafka_conf_enable_sasl_queue(conf, 1);
  }
  if (login.kerberos) {
    ticket_.emplace(*login.kerberos, [this](const std::string& fault) { NoteLogin(fault); });
    UseTicketOnEveryThread(conf, *ticket_);
  }
}

// Logged at once, while the last token or ticket may still be good.
void Client::NoteLogin(const std::string& fault) {
  complaints_.NoteLogin(fault);
  if (fault.empty() || closing_.stop_requested()) return;
  log::Warn("cannot get or renew the login", {{"cluster", cluster_}, {"cause", fault}});
}

void Client::OnLog(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  const std::string_view kind = facility;
  if (kind == "CONF") return;  // The settings, of which the library hides only some.
  if (kind == "OIDC" || kind == "JWT") {
    // What follows the first quote is the URL and the token server's answer.
    std::string cause;
    RE2::PartialMatch(text, R"re(^(?:\[thrd:.*?\]: )?([^"]*?)(?: from "|"|$))re", &cause);
    client.complaints_.Note("", cause);
    return;
  }
  (client.credentials_.Traced() ? log::Info : log::Debug)(
      "client library", {{"cluster", client.cluster_}, {"facility", facility}, {"text", text}});
  if (level <= LOG_INFO && kind == "FAIL") client.complaints_.NoteFailure(text);
}

int Client::OnCertificate(rd_kafka_t* /*handle*/, const char* address, int32_t /*broker*/,
                          int* error, int depth, const char* der, size_t size, char* /*reason*/,
                          size_t /*reason_size*/, void* client) {
  auto& self = *static_cast<Client*>(client);
  const TlsChecks& checks = self.credentials_.Tls();
  if (!checks.verify) return 1;
  const std::string fault = CertificateFault({der, size}, depth, checks.server_name, *error);
  if (fault.empty()) return 1;
  self.complaints_.Note(address, fault);
  return 0;
}

void Client::OnTokenDue(rd_kafka_t* handle, const char* /*config*/, void* client) {
  auto& self = *static_cast<Client*>(client);
  const Login& login = self.credentials_.Sasl();
  const auto fetch = [&](const auto& from) { return FetchToken(from, self.closing_.get_token()); };
  const auto renewed = std::visit(fetch, *login.tokens).and_then([&](const Token& token) {
    return SetToken(handle, token, login.token_extensions);
  });
  // The library keeps the last token, and asks again in ten seconds.
  if (!renewed) rd_kafka_oauthbearer_set_token_failure(handle, renewed.error().c_str());
  self.NoteLogin(renewed ? "" : "no SASL token: " + renewed.error());
}

}  // namespace lagwatch::kafka
