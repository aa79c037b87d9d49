// Writes JKS stores, also such as keytool would not. The integration tests read keytool's own.
#pragma once

#include <openssl/sha.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::kafka {

inline std::string JksNumber(std::size_t number, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
  return bytes;
}

inline std::string JksSized(std::string_view bytes, int width) {
  return JksNumber(bytes.size(), width).append(bytes);
}

inline std::string JksDigest(std::u16string_view password, std::string_view bytes) {
  std::string input;
  for (const char16_t unit : password) input += JksNumber(unit, 2);
  input += bytes;
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(input.data()), input.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

inline std::string JksProtectedKey(const std::string& key, std::u16string_view password) {
  using namespace std::string_literals;
  std::string pad(SHA_DIGEST_LENGTH, 's');
  std::string data = pad;
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (i % pad.size() == 0) pad = JksDigest(password, pad);
    data += static_cast<char>(key[i] ^ pad[i % pad.size()]);
  }
  data += JksDigest(password, key);
  const std::string algorithm = "\x30\x0E\x06\x0A\x2B\x06\x01\x04\x01\x2A\x02\x11\x01\x01\x05\x00"s;
  return "\x30\x82" + JksSized(algorithm + "\x04\x82" + JksSized(data, 2), 2);
}

inline std::string JksKeyEntry(std::string_view alias, const std::string& key,
                               std::u16string_view password,
                               const std::vector<std::string>& chain) {
  std::string entry = JksNumber(1, 4) + JksSized(alias, 2) + JksNumber(0, 8) +
                      JksSized(JksProtectedKey(key, password), 4) + JksNumber(chain.size(), 4);
  for (const std::string& each : chain) entry += JksSized("X.509", 2) + JksSized(each, 4);
  return entry;
}

inline std::string JksTrustEntry(std::string_view alias, std::string_view certificate) {
  return JksNumber(2, 4) + JksSized(alias, 2) + JksNumber(0, 8) + JksSized("X.509", 2) +
         JksSized(certificate, 4);
}

inline std::string JksStore(const std::vector<std::string>& entries, std::u16string_view password) {
  std::string store = "\xFE\xED\xFE\xED" + JksNumber(2, 4) + JksNumber(entries.size(), 4);
  for (const std::string& entry : entries) store += entry;
  return store + JksDigest(password, "Mighty Aphrodite" + store);
}

}  // namespace lagwatch::kafka
