#include "kafka/login/delegation_token.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdint>
#include <functional>

namespace lagwatch::kafka {
namespace {

// Kafka's own bounds on iterations. Fewer would let a false broker guess the token cheaply, and
// more would hold a thread for long.
constexpr int kFewestIterations = 4096;
constexpr int kMostIterations = 16'384;
constexpr int kNonceBytes = 24;

unsigned char* Buffer(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

class DelegationTokenClient final : public SaslClient {
 public:
  explicit DelegationTokenClient(const Login& login)
      : id_(login.username),
        secret_(login.password),
        hash_(login.mechanism == "SCRAM-SHA-256" ? EVP_sha256() : EVP_sha512()) {}

  Reply Next(std::string_view challenge) override {
    switch (state_) {
      case State::kNew:
        return Greet();
      case State::kGreeted:
        return Prove(challenge);
      case State::kProved:
        break;
    }
    if (challenge.size() != brokers_proof_.size() ||
        CRYPTO_memcmp(challenge.data(), brokers_proof_.data(), challenge.size()) != 0)
      return Fail("the broker does not prove that it knows the token");
    return std::nullopt;
  }

 private:
  enum class State : std::uint8_t { kNew, kGreeted, kProved };

  static Reply Fail(std::string cause) {
    return std::unexpected(Refused(Step::kLogin, std::move(cause), ""));
  }

  Reply Greet() {
    std::string random(kNonceBytes, '\0');
    if (RAND_bytes(Buffer(random), kNonceBytes) != 1) return Fail("OpenSSL has no random bytes");
    nonce_ = absl::BytesToHexString(random);
    const std::string name = absl::StrReplaceAll(id_, {{"=", "=3D"}, {",", "=2C"}});
    greeting_ = absl::StrCat("n=", name, ",r=", nonce_, ",tokenauth=true");
    state_ = State::kGreeted;
    return "n,," + greeting_;
  }

  Reply Prove(std::string_view challenge) {
    static const RE2 form("r=([^,]+),s=([^,]+),i=([0-9]+)(?:,.*)?");
    std::string nonce;
    std::string encoded_salt;
    std::string salt;
    int iterations = 0;
    const bool understood = RE2::FullMatch(challenge, form, &nonce, &encoded_salt, &iterations) &&
                            absl::Base64Unescape(encoded_salt, &salt);
    if (!understood || !nonce.starts_with(nonce_) || iterations < kFewestIterations ||
        iterations > kMostIterations)
      return Fail("the broker's SCRAM challenge is not one that Kafka sends");

    std::string salted = EmptyDigest();
    PKCS5_PBKDF2_HMAC(secret_.data(), static_cast<int>(secret_.size()), Buffer(salt),
                      static_cast<int>(salt.size()), iterations, hash_,
                      static_cast<int>(salted.size()), Buffer(salted));
    const std::string answer = "c=biws,r=" + nonce;  // "biws" is "n,," in base 64.
    const std::string conversation = absl::StrCat(greeting_, ",", challenge, ",", answer);
    const std::string key = Hmac(salted, "Client Key");
    std::string proof = Hmac(Digest(key), conversation);
    std::ranges::transform(proof, key, proof.begin(), std::bit_xor<char>());
    brokers_proof_ = "v=" + absl::Base64Escape(Hmac(Hmac(salted, "Server Key"), conversation));
    state_ = State::kProved;
    return absl::StrCat(answer, ",p=", absl::Base64Escape(proof));
  }

  [[nodiscard]] std::string EmptyDigest() const {
    std::string digest(EVP_MD_get_size(hash_), '\0');
    return digest;
  }

  [[nodiscard]] std::string Digest(std::string_view text) const {
    std::string digest = EmptyDigest();
    EVP_Digest(text.data(), text.size(), Buffer(digest), nullptr, hash_, nullptr);
    return digest;
  }

  [[nodiscard]] std::string Hmac(std::string_view key, std::string text) const {
    std::string digest = EmptyDigest();
    HMAC(hash_, key.data(), static_cast<int>(key.size()), Buffer(text), text.size(), Buffer(digest),
         nullptr);
    return digest;
  }

  const std::string id_;
  const std::string secret_;
  const EVP_MD* const hash_;
  State state_ = State::kNew;
  std::string nonce_;
  std::string greeting_;
  std::string brokers_proof_;
};

}  // namespace

std::unique_ptr<SaslClient> MakeDelegationTokenClient(const Login& login) {
  return std::make_unique<DelegationTokenClient>(login);
}

}  // namespace lagwatch::kafka
