// Tokens for SASL OAUTHBEARER, from a token server or a file. No error shows a secret or a token.
#pragma once

#include <chrono>
#include <expected>
#include <stop_token>
#include <string>
#include <variant>

#include "kafka/login/jwt.h"
#include "kafka/login/web_request.h"

namespace lagwatch::kafka {

struct Token {
  std::string value;
  // The next token is fetched when 80% of this has passed.
  std::chrono::milliseconds lifetime;
};

// A token that another program keeps fresh.
struct TokenFile {
  std::string path;

  bool operator==(const TokenFile&) const = default;
};

// A token that is written in the settings.
struct FixedToken {
  std::string value;

  bool operator==(const FixedToken&) const = default;
};

// An assertion or a refresh token. It is read or made anew for each request.
using Proof = std::variant<FixedToken, TokenFile, SignedAssertion>;

// Ways to prove to a token server who is asking. The first three are RFC 6749's.
struct ClientCredentials {
  std::string id;
  std::string secret;  // May be empty in the next two.

  bool operator==(const ClientCredentials&) const = default;
};
struct PasswordGrant {
  ClientCredentials client;
  std::string user;
  std::string password;

  bool operator==(const PasswordGrant&) const = default;
};
struct RefreshGrant {
  ClientCredentials client;
  Proof token;

  bool operator==(const RefreshGrant&) const = default;
};
struct AssertionGrant {  // RFC 7523, section 2.1.
  Proof assertion;

  bool operator==(const AssertionGrant&) const = default;
};
struct ClientAssertion {  // RFC 7523, section 2.2: in place of a client's secret.
  std::string id;
  Proof assertion;
  std::string type = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  bool or_as_grant = false;  // The settings can mean either, so a refusal leads to the other.

  bool operator==(const ClientAssertion&) const = default;
};
struct AzureManagedIdentity {  // The machine's own, through its metadata service.
  bool operator==(const AzureManagedIdentity&) const = default;
};

using Grant = std::variant<ClientCredentials, PasswordGrant, RefreshGrant, AssertionGrant,
                           ClientAssertion, AzureManagedIdentity>;

struct TokenServer {
  std::string url;
  Grant grant;
  std::string client_grant_type = "client_credentials";
  std::string scope;
  std::string audience;
  WebTls tls;

  bool operator==(const TokenServer&) const = default;
};

// Each gives a token, or why there is none. Asking a server blocks for up to three times
// kTokenTimeout, or until `stop`. Safe from any thread.
std::expected<Token, std::string> FetchToken(const TokenServer& server,
                                             const std::stop_token& stop);
std::expected<Token, std::string> FetchToken(const TokenFile& file, const std::stop_token& stop);
std::expected<Token, std::string> FetchToken(const FixedToken& token, const std::stop_token& stop);
std::expected<Token, std::string> FetchToken(const SignedAssertion& recipe,
                                             const std::stop_token& stop);
std::expected<Token, std::string> FetchToken(const UnsignedToken& recipe,
                                             const std::stop_token& stop);

}  // namespace lagwatch::kafka
