// Turns certificates and keys, as users keep them, into plain PEM. The functions throw BadSetting,
// and remember their results, so that unchanged files cost no parsing or key derivation. They are
// safe from any thread.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// The content of a PEM, PKCS#12 or JKS file, or PEM given in place.
struct Store {
  Setting source;  // The value is the path, or empty.
  std::string content;
  std::string password;
  std::string key_password;  // In JKS a key may have its own; empty for the store's.

  auto operator<=>(const Store&) const = default;
};

// A client certificate and its key, as PEM.
struct Identity {
  std::string chain;  // The leaf first.
  std::string key;    // Not encrypted.
};

// The store's certificates, as PEM: at least one.
std::string ReadAuthorities(const Store& store);

// If the store holds no CA certificate, the DER of each certificate in it. Otherwise empty.
std::set<std::string, std::less<>> ReadPinnedCertificates(const Store& store);

// The store's key, as PEM and not encrypted. An error names `password_setting` if the password is
// to blame.
std::string ReadKey(const Store& store, std::string_view password_setting);

// True of a whole PKCS#12 or JKS store without a key.
bool HoldsOnlyAuthorities(const Store& store);

// The key must belong to the first certificate. The two stores may be the same.
Identity ReadIdentity(const Store& chain, const Store& key);

}  // namespace lagwatch::kafka
