#include "http/tls.h"

#include <absl/strings/str_cat.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace lagwatch::http {
namespace {

// Without this, OpenSSL would ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*user*/) { return -1; }

std::unexpected<std::string> Refuse(const std::string& path, std::string_view needed) {
  const std::string cause = TakeTlsError();
  return std::unexpected(absl::StrCat("cannot use ", path, cause.empty() ? "" : " (" + cause + ")",
                                      ": it must hold ", needed));
}

}  // namespace

std::string TakeTlsError() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "" : reason;
}

std::expected<TlsContext, std::string> LoadTlsContext(const config::WebAccess& access) {
  ERR_clear_error();
  TlsContext owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  if (context == nullptr) return std::unexpected("cannot set up TLS: " + TakeTlsError());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  // No resumption: it would keep state for each client, and skip the check of its certificate.
  SSL_CTX_set_options(context,
                      SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_default_passwd_cb(context, NoPassword);

  if (SSL_CTX_use_certificate_chain_file(context, access.cert_file.c_str()) != 1) {
    return Refuse(access.cert_file, "a PEM certificate, followed by its chain");
  }
  if (SSL_CTX_use_PrivateKey_file(context, access.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return Refuse(access.key_file, "the unencrypted PEM key of " + access.cert_file);
  }
  if (access.require_client_cert) {
    if (SSL_CTX_load_verify_file(context, access.client_ca_file.c_str()) != 1) {
      return Refuse(access.client_ca_file, "the PEM certificates of the clients' authorities");
    }
    // An intermediate authority can be the one trusted, as in Go.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(access.client_ca_file.c_str()));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return owner;
}

}  // namespace lagwatch::http
