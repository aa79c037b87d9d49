#include "kafka/login/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <openssl/x509v3.h>
#include <re2/re2.h>

#include <cstdint>
#include <format>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "kafka/login/jks.h"
#include "kafka/owned.h"
#include "model/text.h"

namespace lagwatch::kafka {
namespace {

using Bio = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

struct Contents {
  std::vector<Certificate> certificates;
  Key key;  // Null if there is none, or it cannot be decrypted.
};

[[noreturn]] void Refuse(const Store& store, std::string_view problem) {
  ERR_clear_error();
  const std::string& path = store.source.value;
  throw BadSetting(store.source, std::format("{} {}", path.empty() ? "the value" : path, problem));
}

Bio Reader(const std::string& bytes) {
  return Bio(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())));
}

Contents ParsePem(const Store& store) {
  // A properties file folds PEM onto one line, and joined files may lack a line break.
  static const RE2 boundary(R"(\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*)", RE2::Latin1);
  std::string text = store.content;
  RE2::GlobalReplace(&text, boundary, "\n\\1\n");

  Contents contents;
  // Without a password OpenSSL would ask the terminal.
  std::string password = store.password;
  const Bio reader = Reader(text);
  ERR_clear_error();
  while (X509* next = PEM_read_bio_X509_AUX(reader.get(), nullptr, nullptr, password.data())) {
    contents.certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    Refuse(store, "is cut short or damaged");
  }
  contents.key.reset(
      PEM_read_bio_PrivateKey(Reader(text).get(), nullptr, nullptr, password.data()));
  ERR_clear_error();
  return contents;
}

Contents ParsePkcs12(const Store& store) {
  // Java 8 encrypts its stores with RC2.
  [[maybe_unused]] static const OSSL_PROVIDER* const legacy =
      OSSL_PROVIDER_try_load(nullptr, "legacy", /*retain_fallbacks=*/1);
  const Owned<PKCS12, PKCS12_free> archive(d2i_PKCS12_bio(Reader(store.content).get(), nullptr));
  if (!archive) Refuse(store, "is not PEM, PKCS#12 or JKS, or is cut short");
  EVP_PKEY* key = nullptr;
  X509* leaf = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (PKCS12_parse(archive.get(), store.password.c_str(), &key, &leaf, &others) != 1) {
    Refuse(store, "cannot be opened: its password is missing or wrong");
  }
  Contents contents{.key = Key(key)};
  if (leaf != nullptr) contents.certificates.emplace_back(leaf);
  while (sk_X509_num(others) > 0) contents.certificates.emplace_back(sk_X509_shift(others));
  sk_X509_free(others);
  return contents;
}

Certificate FromDer(const Store& store, std::string_view der) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(der.data());
  Certificate certificate(d2i_X509(nullptr, &bytes, std::ssize(der)));
  if (!certificate) Refuse(store, "holds a damaged certificate");
  return certificate;
}

// Java also trusts the certificate of each key in a trust store.
Contents JksAuthorities(const Store& store, const std::vector<JksEntry>& entries) {
  Contents contents;
  for (const JksEntry& entry : entries) {
    if (!entry.chain.empty()) contents.certificates.push_back(FromDer(store, entry.chain.front()));
  }
  return contents;
}

Contents JksIdentity(const Store& store, std::vector<JksEntry> entries) {
  std::erase_if(entries, [](const JksEntry& entry) { return entry.protected_key.empty(); });
  if (entries.empty()) return {};
  if (entries.size() > 1) {
    // Java picks one for each broker. A guess here could log in as somebody else.
    Refuse(store, std::format("holds {} keys, such as {} and {}; copy the one that logs in to a "
                              "store of its own: keytool -importkeystore -srckeystore OLD "
                              "-srcalias ALIAS -destkeystore NEW",
                              entries.size(), ValidText(entries[0].alias.substr(0, 64)),
                              ValidText(entries[1].alias.substr(0, 64))));
  }
  const std::string& password = store.key_password.empty() ? store.password : store.key_password;
  const auto der = RecoverJksKey(entries.front().protected_key, password);
  if (!der) Refuse(store, der.error());
  Contents contents{.key = Key(d2i_PrivateKey_bio(Reader(*der).get(), nullptr))};
  if (!contents.key) Refuse(store, "holds a key that OpenSSL cannot read");
  for (const std::string_view each : entries.front().chain)
    contents.certificates.push_back(FromDer(store, each));
  return contents;
}

enum class StoreUse : std::uint8_t { kTrust, kIdentity };

Contents Parse(const Store& store, StoreUse use) {
  const std::string& bytes = store.content;
  if (!IsJks(bytes)) return bytes.contains("-----BEGIN ") ? ParsePem(store) : ParsePkcs12(store);
  const auto entries = ParseJks(bytes, store.password);
  if (!entries) Refuse(store, entries.error());
  return use == StoreUse::kTrust ? JksAuthorities(store, *entries) : JksIdentity(store, *entries);
}

std::string Written(const Bio& writer) {
  char* data = nullptr;
  const auto size = BIO_get_mem_data(writer.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

std::string CertificatesAsPem(const Store& store, const Contents& contents) {
  if (contents.certificates.empty()) Refuse(store, "holds no certificate");
  const Bio writer(BIO_new(BIO_s_mem()));
  for (const auto& each : contents.certificates) PEM_write_bio_X509(writer.get(), each.get());
  return Written(writer);
}

Key ParseKey(const Store& store, std::string_view password_setting) {
  Key key = Parse(store, StoreUse::kIdentity).key;
  if (!key) {
    Refuse(store, store.content.contains("ENCRYPTED")
                      ? std::format("is encrypted, and its password ({}) is missing or wrong",
                                    password_setting)
                      : "holds no private key");
  }
  return key;
}

std::string KeyAsPem(const Key& key) {
  const Bio writer(BIO_new(BIO_s_mem()));
  PEM_write_bio_PrivateKey(writer.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  return Written(writer);
}

// Each caller's lambda has its own type, so each caller gets a cache of its own.
template <typename Input, typename Compute>
auto Remembered(const Input& input, const Compute& compute) {
  constexpr std::size_t kMaxResults = 64;
  static std::mutex mutex;
  static std::map<Input, decltype(compute())> results;
  const std::scoped_lock lock(mutex);
  if (const auto found = results.find(input); found != results.end()) return found->second;
  if (results.size() >= kMaxResults) results.clear();
  return results.emplace(input, compute()).first->second;
}

}  // namespace

std::string ReadAuthorities(const Store& store) {
  return Remembered(store,
                    [&] { return CertificatesAsPem(store, Parse(store, StoreUse::kTrust)); });
}

std::set<std::string, std::less<>> ReadPinnedCertificates(const Store& store) {
  return Remembered(store, [&] {
    std::set<std::string, std::less<>> pinned;
    for (const Certificate& each : Parse(store, StoreUse::kTrust).certificates) {
      if (X509_check_ca(each.get()) != 0) return decltype(pinned){};
      const Bio writer(BIO_new(BIO_s_mem()));
      i2d_X509_bio(writer.get(), each.get());
      pinned.insert(Written(writer));
    }
    return pinned;
  });
}

std::string ReadKey(const Store& store, std::string_view password_setting) {
  return Remembered(store, [&] { return KeyAsPem(ParseKey(store, password_setting)); });
}

bool HoldsOnlyAuthorities(const Store& store) {
  if (store.content.contains("-----BEGIN ")) return false;  // It may be half written.
  return Remembered(store, [&] { return !Parse(store, StoreUse::kIdentity).key; });
}

Identity ReadIdentity(const Store& chain, const Store& key) {
  return Remembered(std::pair(chain, key), [&] {
    const Contents certificates = Parse(chain, StoreUse::kIdentity);
    Identity identity{.chain = CertificatesAsPem(chain, certificates)};
    const Key secret = ParseKey(key, "--tls.key-password-file or ssl.key.password");
    if (X509_check_private_key(certificates.certificates.front().get(), secret.get()) != 1) {
      Refuse(key, "holds a key that does not match the certificate in " + chain.source.origin);
    }
    identity.key = KeyAsPem(secret);
    return identity;
  });
}

}  // namespace lagwatch::kafka
