// Tokens for SASL OAUTHBEARER, from a token server or a file. No error shows a secret or a token.
#pragma once

#include <chrono>
#include <expected>
#include <stop_token>
#include <string>

namespace lagwatch::kafka {

struct Token {
  std::string value;
  // The client library asks for the next token when 80% of this has passed.
  std::chrono::milliseconds lifetime;
};

inline constexpr std::chrono::seconds kTokenTimeout{10};

// The client credentials grant of RFC 6749.
struct TokenServer {
  std::string url;
  std::string client_id;
  std::string client_secret;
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

}  // namespace lagwatch::kafka
