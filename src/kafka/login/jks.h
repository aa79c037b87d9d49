// Java's JKS key stores, which no C library reads. No error shows a password or a key.
#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::kafka {

inline constexpr std::size_t kMaxJksEntries = 10'000;
inline constexpr std::size_t kMaxJksChain = 32;
inline constexpr std::size_t kMaxJksKeyBytes = 16'384;
inline constexpr std::size_t kMaxJksPasswordBytes = 1024;

// The views are into the bytes that ParseJks was given.
struct JksEntry {
  std::string_view alias;
  std::string_view protected_key;       // Empty for a trusted certificate.
  std::vector<std::string_view> chain;  // DER, the leaf first.
};

// Also true of JCEKS, which has the same layout.
bool IsJks(std::string_view bytes);

// With an empty password the store's checksum is not checked, as in Java. An error completes a
// sentence that begins with the file's name.
std::expected<std::vector<JksEntry>, std::string> ParseJks(std::string_view bytes,
                                                           std::string_view password);

// The key as PKCS#8 DER. An error is as above.
std::expected<std::string, std::string> RecoverJksKey(std::string_view protected_key,
                                                      std::string_view password);

}  // namespace lagwatch::kafka
