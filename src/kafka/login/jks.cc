#include "kafka/login/jks.h"

#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/x509.h>
#include <simdutf.h>

#include <array>
#include <cstdint>
#include <format>

#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

constexpr std::size_t kSha1Bytes = SHA_DIGEST_LENGTH;
constexpr std::uint32_t kKeyTag = 1;
constexpr std::uint32_t kCertificateTag = 2;
constexpr std::string_view kKeyProtectorOid = "1.3.6.1.4.1.42.2.17.1.1";
constexpr const char* kDamagedStore = "is cut short or damaged";
constexpr const char* kOnlyJavaReads =
    "holds a JCEKS key, which only Java reads; convert it, with the same keys, by: keytool "
    "-importkeystore -srcstoretype JCEKS -srckeystore OLD -deststoretype PKCS12 -destkeystore NEW";

// Big-endian fields. Past the end every field is empty or zero.
class JksFields {
 public:
  explicit JksFields(std::string_view bytes) : rest_(bytes) {}

  std::string_view Bytes(std::size_t count) {
    if (count > rest_.size()) cut_short_ = true;
    if (cut_short_) return {};
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }
  std::uint32_t Number(std::size_t width) {
    std::uint32_t number = 0;
    for (const unsigned char byte : Bytes(width)) number = (number << 8) | byte;
    return number;
  }
  std::string_view Text() { return Bytes(Number(2)); }
  std::string_view Block() { return Bytes(Number(4)); }

  [[nodiscard]] std::size_t Left() const { return rest_.size(); }
  [[nodiscard]] bool CutShort() const { return cut_short_; }

 private:
  std::string_view rest_;
  bool cut_short_ = false;
};

std::string Sha1(const std::string& bytes) {
  std::string digest(kSha1Bytes, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

// The format hashes a password as UTF-16, the high byte first.
std::expected<std::string, std::string> PasswordBytes(std::string_view password) {
  if (password.size() > kMaxJksPasswordBytes)
    return std::unexpected(std::format("has a password over {} bytes", kMaxJksPasswordBytes));
  std::u16string units(password.size(), u'\0');
  units.resize(simdutf::convert_utf8_to_utf16be(password.data(), password.size(), units.data()));
  return std::string(reinterpret_cast<const char*>(units.data()), units.size() * 2);
}

std::expected<JksEntry, std::string> ReadJksEntry(JksFields& fields, std::uint32_t version) {
  const std::uint32_t tag = fields.Number(4);
  if (tag == 3) return std::unexpected(kOnlyJavaReads);  // A serialised Java object follows.
  if (tag != kKeyTag && tag != kCertificateTag) return std::unexpected(kDamagedStore);
  JksEntry entry{.alias = fields.Text()};
  fields.Bytes(8);  // When it was made.
  std::uint32_t certificates = 1;
  if (tag == kKeyTag) {
    entry.protected_key = fields.Block();
    certificates = fields.Number(4);
    if (entry.protected_key.empty()) return std::unexpected(kDamagedStore);
  }
  if (certificates > kMaxJksChain)
    return std::unexpected(std::format("has a chain of more than {} certificates", kMaxJksChain));
  for (std::uint32_t i = 0; i < certificates; ++i) {
    if (version == 2) fields.Text();  // Always "X.509".
    entry.chain.push_back(fields.Block());
  }
  return entry;
}

// The bytes inside an EncryptedPrivateKeyInfo.
std::expected<std::string, std::string> ProtectedBytes(std::string_view der) {
  const auto* start = reinterpret_cast<const unsigned char*>(der.data());
  const Owned<X509_SIG, X509_SIG_free> info(d2i_X509_SIG(nullptr, &start, std::ssize(der)));
  ERR_clear_error();
  if (!info) return std::unexpected(kDamagedStore);
  const X509_ALGOR* algorithm = nullptr;
  const ASN1_OCTET_STRING* data = nullptr;
  X509_SIG_get0(info.get(), &algorithm, &data);
  std::array<char, 64> oid{};
  OBJ_obj2txt(oid.data(), oid.size(), algorithm->algorithm, /*no_name=*/1);
  if (oid.data() != kKeyProtectorOid) return std::unexpected(kOnlyJavaReads);
  const unsigned char* bytes = ASN1_STRING_get0_data(data);
  return std::string(bytes, bytes + ASN1_STRING_length(data));
}

}  // namespace

bool IsJks(std::string_view bytes) {
  return bytes.starts_with("\xFE\xED\xFE\xED") || bytes.starts_with("\xCE\xCE\xCE\xCE");
}

std::expected<std::vector<JksEntry>, std::string> ParseJks(std::string_view bytes,
                                                           std::string_view password) {
  JksFields fields(bytes);
  fields.Bytes(4);
  const std::uint32_t version = fields.Number(4);
  const std::uint32_t count = fields.Number(4);
  if (!IsJks(bytes) || (version != 1 && version != 2)) return std::unexpected(kDamagedStore);
  if (count > kMaxJksEntries)
    return std::unexpected(std::format("has more than {} entries", kMaxJksEntries));
  std::vector<JksEntry> entries;
  for (std::uint32_t i = 0; i < count; ++i) {
    auto entry = ReadJksEntry(fields, version);
    if (!entry) return std::unexpected(entry.error());
    entries.push_back(*std::move(entry));
  }
  const std::string_view covered = bytes.substr(0, bytes.size() - fields.Left());
  const std::string_view checksum = fields.Bytes(kSha1Bytes);
  if (fields.CutShort()) return std::unexpected(kDamagedStore);
  if (password.empty()) return entries;

  const auto secret = PasswordBytes(password);
  if (!secret) return std::unexpected(secret.error());
  // The format mixes in these two words.
  if (Sha1(*secret + "Mighty Aphrodite" + std::string(covered)) != checksum)
    return std::unexpected("cannot be opened: its password is wrong, or it is damaged");
  return entries;
}

// The bytes are a salt, the key XORed with a chain of digests, and a digest of the key.
std::expected<std::string, std::string> RecoverJksKey(std::string_view protected_key,
                                                      std::string_view password) {
  if (protected_key.size() > kMaxJksKeyBytes)
    return std::unexpected(std::format("has a key of more than {} bytes", kMaxJksKeyBytes));
  const auto secret = PasswordBytes(password);
  if (!secret) return std::unexpected(secret.error());
  const auto bytes = ProtectedBytes(protected_key);
  if (!bytes) return std::unexpected(bytes.error());
  if (bytes->size() <= 2 * kSha1Bytes) return std::unexpected(kDamagedStore);

  std::string pad = bytes->substr(0, kSha1Bytes);
  std::string key = bytes->substr(kSha1Bytes, bytes->size() - (2 * kSha1Bytes));
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (i % kSha1Bytes == 0) pad = Sha1(std::string(*secret).append(pad));
    key[i] = static_cast<char>(key[i] ^ pad[i % kSha1Bytes]);
  }
  if (!bytes->ends_with(Sha1(*secret + key)))
    return std::unexpected("holds a key whose password (ssl.key.password) is missing or wrong");
  return key;
}

}  // namespace lagwatch::kafka
