// Tokens for SASL OAUTHBEARER, from a token server or a file. No error shows a secret or a token.
#pragma once

#include <chrono>
#include <expected>
#include <stop_token>
#include <string>
#include <variant>

#include "kafka/login/jwt.h"

namespace lagwatch::kafka {

struct Token {
  std::string value;
  // The next token is fetched when 80% of this has passed.
  std::chrono::milliseconds lifetime;
};

inline constexpr std::chrono::seconds kTokenTimeout{10};

// Ways to prove to a token server who is asking.
struct ClientCredentials {  // RFC 6749
  std::string id;
  std::string secret;

  bool operator==(const ClientCredentials&) const = default;
};
struct AssertionFile {  // RFC 7523, with an assertion that another program keeps fresh.
  std::string path;

  bool operator==(const AssertionFile&) const = default;
};
struct AzureManagedIdentity {  // The machine's own, through its metadata service.
  bool operator==(const AzureManagedIdentity&) const = default;
};

struct TokenServer {
  std::string url;
  std::variant<ClientCredentials, AssertionFile, SignedAssertion, AzureManagedIdentity> grant;
  std::string scope;
  std::string ca_location;  // A file or a folder. With neither of these, the system's trust store.
  std::string ca_pem;

  bool operator==(const TokenServer&) const = default;
};

// A token that another program keeps fresh.
struct TokenFile {
  std::string path;

  bool operator==(const TokenFile&) const = default;
};

// Blocks for up to twice kTokenTimeout, or until `stop`.
std::expected<Token, std::string> FetchToken(const TokenServer& server,
                                             const std::stop_token& stop);
std::expected<Token, std::string> FetchToken(const TokenFile& file, const std::stop_token& stop);
std::expected<Token, std::string> FetchToken(const UnsignedToken& recipe,
                                             const std::stop_token& stop);

}  // namespace lagwatch::kafka
