#include "kafka/login/tls.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <format>

#include "kafka/login/environment_variables.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

// Java also takes a trust store for a key store, and then offers no certificate.
std::optional<Store> TakeKeystore(ClientSettings& settings, const std::string& prefix,
                                  const std::string& key_password) {
  const std::string password = settings.TakeValue(prefix + "keystore.password");
  const auto path = settings.Take(prefix + "keystore.location");
  if (!path) return std::nullopt;
  Store store{*path, BytesOf(*path), password.empty() ? key_password : password, key_password};
  if (!HoldsOnlyAuthorities(store)) return store;
  settings.warnings.push_back(path->origin + " holds no key, so no client certificate is offered");
  return std::nullopt;
}

// librdkafka has no setting for versions. These ciphers need a shared key, which is never set, so
// with them alone neither kind of connection can agree on TLS 1.2.
constexpr const char* kNoTls12Ciphers = "kPSK";

// Java goes by the standard's names. Those of TLS 1.3 stay on offer whatever the list says.
std::string OpenSslCiphers(const Setting& list) {
  std::vector<std::string> known;
  bool any_of_tls13 = false;
  for (const std::string_view name : absl::StrSplit(list.value, absl::ByAnyChar(", \t"))) {
    const std::string own = OPENSSL_cipher_name(std::string(name).c_str());
    if (own.starts_with("TLS_")) {
      any_of_tls13 = true;
    } else if (own != "(NONE)") {
      known.push_back(own);
    }
  }
  if (!known.empty()) return absl::StrJoin(known, ":");
  if (!any_of_tls13) throw BadSetting(list, "OpenSSL has none of these ciphers; name others");
  return kNoTls12Ciphers;
}

void TakeVersionsAndCiphers(ClientSettings& settings) {
  if (const auto list = settings.Take("ssl.cipher.suites")) {
    const bool javas = list->value.starts_with("TLS_") && !list->value.contains(':');
    settings.library["ssl.cipher.suites"] = javas ? OpenSslCiphers(*list) : list->value;
  }
  const auto versions = settings.Take(kTlsVersions);
  if (!versions || versions->value.contains("TLSv1.2")) return;
  if (!versions->value.contains("TLSv1.3"))
    throw BadSetting(*versions, "lagwatch speaks only TLSv1.2 and TLSv1.3; add one of them");
  settings.library["ssl.cipher.suites"] = kNoTls12Ciphers;
}

// False if none are given, which leaves the system's.
bool TakeAuthorities(ClientSettings& settings, TlsChecks& checks) {
  const std::string password = settings.TakeValue(kTruststorePassword);
  if (const Setting* location = settings.Find("ssl.ca.location")) {
    if (location->value == "probe") {
      // librdkafka would search a list of its own, and could trust others than our connections do.
      settings.Take("ssl.ca.location");
    } else if (std::error_code error; std::filesystem::is_directory(location->value, error)) {
      settings.PassOn("ssl.ca.");
      return true;
    }
  }
  const auto store = TakeStore(settings, "ssl.ca", password);
  if (!store) return false;
  settings.library["ssl.ca.pem"] = ReadAuthorities(*store);
  checks.pinned = ReadPinnedCertificates(*store);
  return true;
}

// Java trusts a broker's own certificate in a trust store, whoever signed it. OpenSSL always goes
// on to the broker's own, at depth 0, so the verdict can wait until then.
int VerdictByPins(const TlsChecks& checks, std::string_view der, int depth, int error) {
  if (depth == 0 && !checks.pinned.contains(der)) return X509_V_ERR_CERT_UNTRUSTED;
  const bool lacks_issuer = error == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
                            error == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE ||
                            error == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN;
  return lacks_issuer ? X509_V_OK : error;
}

bool Names(std::string_view der, std::string_view name) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(der.data());
  const Owned<X509, X509_free> leaf(d2i_X509(nullptr, &bytes, std::ssize(der)));
  const std::string host(absl::StripSuffix(name, "."));
  return leaf && (X509_check_ip_asc(leaf.get(), host.c_str(), 0) == 1 ||
                  X509_check_host(leaf.get(), host.data(), host.size(),
                                  X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, nullptr) == 1);
}

std::string_view FixFor(int error) {
  switch (error) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return "set --tls.server-name to a name that it holds";
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return "renew it, or check this machine's clock";
    case X509_V_ERR_CERT_REVOKED:
      return "give the broker a new one";
    case X509_V_ERR_UNABLE_TO_GET_CRL:
    case X509_V_ERR_CRL_HAS_EXPIRED:
    case X509_V_ERR_CRL_NOT_YET_VALID:
    case X509_V_ERR_CRL_SIGNATURE_FAILURE:
      return "put its issuer's current revocation list in ssl.crl.location";
    default:
      return "give the CA that signed it in --tls.ca-file";
  }
}

}  // namespace

std::optional<Store> TakeStore(ClientSettings& settings, const std::string& name,
                               const std::string& password) {
  const auto path = settings.Take(name + ".location");
  const auto pem = settings.Take(name + ".pem");
  if (path) return Store{*path, BytesOf(*path), password};
  if (pem) return Store{{.origin = pem->origin}, pem->value, password};
  return std::nullopt;
}

std::optional<Identity> TakeIdentity(ClientSettings& settings, const std::string& prefix) {
  const std::string key_password = settings.TakeValue(prefix + "key.password");
  auto chain = TakeStore(settings, prefix + "certificate", key_password);
  auto key = TakeStore(settings, prefix + "key", key_password);
  if (!chain && !key) {
    chain = TakeKeystore(settings, prefix, key_password);
    key = chain;
  }
  settings.TakeAll(prefix + "keystore.");
  if (!chain && !key) return std::nullopt;
  if (!key) throw BadSetting(chain->source, "a certificate needs its key; set --tls.key-file");
  if (!chain) throw BadSetting(key->source, "a key needs its certificate; set --tls.cert-file");
  return ReadIdentity(*chain, *key);
}

TlsChecks TakeTls(ClientSettings& settings) {
  TlsChecks checks{.server_name = settings.TakeValue(kServerName)};
  if (const auto identity = TakeIdentity(settings, "ssl.")) {
    settings.library["ssl.certificate.pem"] = identity->chain;
    settings.library["ssl.key.pem"] = identity->key;
  }
  TakeVersionsAndCiphers(settings);
  const auto watch = [&](const std::string& path) {
    std::error_code error;
    checks.trust_changed.push_back(std::filesystem::last_write_time(path, error));
  };
  if (!TakeAuthorities(settings, checks)) watch(FindSystemTrust().file);

  const auto verify = settings.Take("enable.ssl.certificate.verification");
  // The library's spellings of false are false, f and 0.
  if (verify && std::string_view("f0").contains(absl::ascii_tolower(verify->value.front()))) {
    settings.library["enable.ssl.certificate.verification"] = "false";
    settings.warnings.push_back(
        std::format("{} is set: brokers' certificates{} are not checked", verify->origin,
                    checks.server_name.empty() ? "" : " and --tls.server-name"));
    checks.verify = false;
  }
  settings.PassOn("ssl.");
  for (const auto& [key, value] : settings.library) {
    if (key.ends_with(".location")) watch(value);
  }
  if (!checks.server_name.empty()) {
    settings.library["ssl.endpoint.identification.algorithm"] = "none";
  }
  return checks;
}

void AcceptIpv6Address(std::string_view host_and_port, std::string_view der, int& error) {
  if (error != X509_V_ERR_HOSTNAME_MISMATCH || !host_and_port.starts_with('[')) return;
  if (Names(der, host_and_port.substr(1, host_and_port.find(']') - 1))) error = X509_V_OK;
}

std::optional<ConnectionError> CertificateError(const TlsChecks& checks, std::string_view der,
                                                int depth, int& error) {
  if (!checks.verify) return std::nullopt;
  const std::string& server_name = checks.server_name;
  // OpenSSL says this of a chain that ends in a trusted certificate which is not a root. Go and
  // Java accept that, so users' CA files often hold only the issuing CA.
  if (error == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT) error = X509_V_OK;
  if (!checks.pinned.empty()) error = VerdictByPins(checks, der, depth, error);
  if (error == X509_V_OK && depth == 0 && !server_name.empty() && !Names(der, server_name)) {
    error = X509_V_ERR_HOSTNAME_MISMATCH;
  }
  if (error == X509_V_OK) return std::nullopt;
  return Refused(Step::kTls,
                 std::format("the broker's TLS certificate is refused: {}",
                             X509_verify_cert_error_string(error)),
                 std::string(FixFor(error)));
}

}  // namespace lagwatch::kafka
