#pragma once

#include <openssl/ssl.h>

#include <expected>
#include <string>

#include "kafka/login/credentials.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {

// OpenSSL, set up for lagwatch's own connections as librdkafka sets it up from the same properties.
// It does not change once it is made.
class TlsContext {
 public:
  // The error names the property that OpenSSL refuses.
  static std::expected<TlsContext, std::string> Make(const Credentials& credentials);

  // For one connection to `host`. Null if no certificate can hold that name. Its verify callback
  // must ask CertificateError.
  [[nodiscard]] Owned<SSL, SSL_free> NewConnection(std::string host) const;

 private:
  Owned<SSL_CTX, SSL_CTX_free> context_{SSL_CTX_new(TLS_client_method())};
  bool checks_host_ = true;
};

}  // namespace lagwatch::kafka
