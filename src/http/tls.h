// OpenSSL, set up for the HTTP endpoint. Connections on any thread may share a context.
#pragma once

#include <expected>
#include <memory>
#include <string>

#include "config/configuration.h"

struct ssl_ctx_st;

namespace lagwatch::http {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

// Loads the certificate with its chain, its key and the clients' authorities, and checks that they
// fit together. The error names the file and the fix.
std::expected<TlsContext, std::string> LoadTlsContext(const config::WebAccess& access);

// The first cause in this thread's queue of OpenSSL errors, which is emptied. May be empty.
std::string TakeTlsError();

}  // namespace lagwatch::http
