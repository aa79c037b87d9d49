#include "kafka/login/tls_context.h"

#include <absl/strings/str_split.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/provider.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <format>
#include <vector>

namespace lagwatch::kafka {
namespace {

using Certificate = Owned<X509, X509_free>;

Owned<BIO, BIO_free> PemSource(const char* pem) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(pem, -1));
}

std::vector<Certificate> Certificates(const char* pem) {
  std::vector<Certificate> certificates;
  const auto reader = PemSource(pem);
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr))
    certificates.emplace_back(next);
  ERR_clear_error();  // Of the end of the text.
  return certificates;
}

bool LoadProviders(SSL_CTX* /*context*/, const char* names) {
  const std::vector<std::string> providers = absl::StrSplit(names, ',', absl::SkipEmpty());
  return std::ranges::all_of(providers, [](const std::string& name) {
    return OSSL_PROVIDER_load(nullptr, name.c_str()) != nullptr;
  });
}

bool TrustAuthorities(SSL_CTX* context, const char* pem) {
  return std::ranges::all_of(Certificates(pem), [&](const Certificate& authority) {
    return X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) == 1;
  });
}

bool TrustFolder(SSL_CTX* context, const char* path) {
  return SSL_CTX_load_verify_dir(context, path) == 1;
}

bool CheckRevocations(SSL_CTX* context, const char* path) {
  return SSL_CTX_load_verify_file(context, path) == 1 &&
         X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_CRL_CHECK) == 1;
}

bool OfferChain(SSL_CTX* context, const char* pem) {
  const std::vector<Certificate> chain = Certificates(pem);
  if (chain.empty() || SSL_CTX_use_certificate(context, chain.front().get()) != 1) return false;
  return std::all_of(chain.begin() + 1, chain.end(), [&](const Certificate& issuer) {
    return SSL_CTX_add1_chain_cert(context, issuer.get()) == 1;
  });
}

bool UseKey(SSL_CTX* context, const char* pem) {
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(PemSource(pem).get(), nullptr, nullptr, nullptr));
  return key && SSL_CTX_use_PrivateKey(context, key.get()) == 1;
}

struct TlsProperty {
  const char* name;
  bool (*apply)(SSL_CTX*, const char* value);
};

constexpr auto kProperties = std::to_array<TlsProperty>({
    {"ssl.providers", LoadProviders},
    {"ssl.cipher.suites",
     [](SSL_CTX* context, const char* list) {
       return SSL_CTX_set_cipher_list(context, list) == 1;
     }},
    {"ssl.curves.list",
     [](SSL_CTX* context, const char* list) {
       return SSL_CTX_set1_groups_list(context, list) == 1;
     }},
    {"ssl.sigalgs.list",
     [](SSL_CTX* context, const char* list) {
       return SSL_CTX_set1_sigalgs_list(context, list) == 1;
     }},
    {"ssl.ca.pem", TrustAuthorities},
    {"ssl.ca.location", TrustFolder},
    {"ssl.crl.location", CheckRevocations},
    {"ssl.certificate.pem", OfferChain},
    {"ssl.key.pem", UseKey},
});

}  // namespace

std::expected<TlsContext, std::string> TlsContext::Make(const Credentials& credentials) {
  TlsContext tls;
  SSL_CTX* context = tls.context_.get();
  if (context == nullptr) return std::unexpected("OpenSSL cannot be started");
  for (const auto& [name, apply] : kProperties) {
    const std::string value = credentials.Property(name);
    if (value.empty() || apply(context, value.c_str())) continue;
    const char* reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return std::unexpected(
        std::format("OpenSSL refuses {}: {}", name, reason != nullptr ? reason : "bad value"));
  }
  if (credentials.Property("ssl.ca.pem").empty() && credentials.Property("ssl.ca.location").empty())
    SSL_CTX_set_default_verify_paths(context);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  tls.checks_host_ = credentials.Property("ssl.endpoint.identification.algorithm") == "https";
  return tls;
}

Owned<SSL, SSL_free> TlsContext::NewConnection(std::string host) const {
  Owned<SSL, SSL_free> connection(SSL_new(context_.get()));
  if (!connection) return nullptr;
  if (host.ends_with('.')) host.pop_back();  // Certificates hold names without the root's dot.
  const Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> ip_address(a2i_IPADDRESS(host.c_str()));
  if (!ip_address) SSL_set_tlsext_host_name(connection.get(), host.c_str());
  if (!checks_host_) return connection;
  SSL_set_hostflags(connection.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  // OpenSSL takes an empty name to mean that any will do.
  if (host.empty() || host.contains('\0') || SSL_set1_host(connection.get(), host.c_str()) != 1)
    return nullptr;
  return connection;
}

}  // namespace lagwatch::kafka
