#include "kafka/login/jwt.h"

#include <absl/strings/escaping.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using nlohmann::json;

constexpr int kEs256NumberBytes = 32;

unsigned char* Raw(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

std::string Encoded(const json& part) {
  return absl::WebSafeBase64Escape(part.dump(-1, ' ', false, json::error_handler_t::replace));
}

std::chrono::seconds UnixTime() {
  return std::chrono::floor<std::chrono::seconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

// OpenSSL gives an ECDSA signature in DER. A JWT has its two numbers side by side.
std::optional<std::string> Es256Form(std::string der) {
  const unsigned char* bytes = Raw(der);
  const Owned<ECDSA_SIG, ECDSA_SIG_free> pair(d2i_ECDSA_SIG(nullptr, &bytes, std::ssize(der)));
  if (!pair) return std::nullopt;
  std::string signature;
  for (const BIGNUM* number : {ECDSA_SIG_get0_r(pair.get()), ECDSA_SIG_get0_s(pair.get())}) {
    std::string digits(kEs256NumberBytes, '\0');
    if (BN_bn2binpad(number, Raw(digits), kEs256NumberBytes) < 0) return std::nullopt;
    signature += digits;
  }
  return signature;
}

// None if the key is not one for the algorithm.
std::optional<std::string> Sign(std::string text, const SignedAssertion& assertion) {
  const Owned<BIO, BIO_free> pem(BIO_new_mem_buf(assertion.key.c_str(), -1));
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, nullptr));
  const bool elliptic = assertion.algorithm == "ES256";
  if (!key || EVP_PKEY_is_a(key.get(), elliptic ? "EC" : "RSA") != 1) return std::nullopt;

  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> signer(EVP_MD_CTX_new());
  std::size_t size = EVP_PKEY_get_size(key.get());
  std::string signature(size, '\0');
  if (EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), Raw(signature), &size, Raw(text), text.size()) != 1)
    return std::nullopt;
  signature.resize(size);
  return elliptic ? Es256Form(signature) : signature;
}

}  // namespace

std::expected<std::string, std::string> MakeJwt(const SignedAssertion& assertion) {
  json parts = {{"header", json::object()}, {"payload", json::object()}};
  const json given = assertion.json_template.empty() ? parts
                                                     : json::parse(assertion.json_template, nullptr,
                                                                   /*allow_exceptions=*/false);
  if (given.is_object()) parts.update(given);
  if (!given.is_object() || !parts["header"].is_object() || !parts["payload"].is_object()) {
    return std::unexpected(
        "sasl.oauthbearer.assertion.jwt.template.file must be JSON with the objects header and "
        "payload");
  }
  json& header = parts["header"];
  header["alg"] = assertion.algorithm;
  header["typ"] = "JWT";

  json& claims = parts["payload"];
  const std::chrono::seconds now = UnixTime();
  claims["iat"] = now.count();
  claims["nbf"] = (now - assertion.valid_before).count();
  claims["exp"] = (now + assertion.valid_for).count();
  const auto state = [&](const char* claim, const std::string& value) {
    if (!value.empty() && !(assertion.template_wins && claims.contains(claim)))
      claims[claim] = value;
  };
  state("sub", assertion.subject);
  state("iss", assertion.issuer);
  state("aud", assertion.audience);
  if (assertion.with_id) {
    std::string random(16, '\0');
    RAND_bytes(Raw(random), static_cast<int>(random.size()));
    claims["jti"] = absl::BytesToHexString(random);
  }

  const std::string text = Encoded(header) + "." + Encoded(claims);
  const auto signature = Sign(text, assertion);
  if (!signature) {
    return std::unexpected("the assertion's private key cannot sign with " + assertion.algorithm +
                           "; check sasl.oauthbearer.assertion.algorithm");
  }
  return text + "." + absl::WebSafeBase64Escape(*signature);
}

std::string MakeJwt(const UnsignedToken& token) {
  const std::chrono::seconds now = UnixTime();
  json claims = {{token.principal_claim, token.principal},
                 {"iat", now.count()},
                 {"exp", (now + token.lifetime).count()}};
  if (!token.scopes.empty()) claims[token.scope_claim] = token.scopes;
  for (const auto& [name, value] : token.other_claims)
    claims[name] = std::visit([](const auto& each) { return json(each); }, value);
  return Encoded({{"alg", "none"}}) + "." + Encoded(claims) + ".";
}

}  // namespace lagwatch::kafka
