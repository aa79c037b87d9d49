// JSON Web Tokens that lagwatch writes itself.
#pragma once

#include <chrono>
#include <expected>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace lagwatch::kafka {

// What a token server takes in place of a client secret (RFC 7523).
struct SignedAssertion {
  std::string algorithm;      // RS256 or ES256.
  std::string key;            // PEM, not encrypted.
  std::string json_template;  // {"header": {...}, "payload": {...}}, or empty.
  std::string subject;        // Each of these three is left to the template if it is empty.
  std::string issuer;
  std::string audience;
  std::chrono::seconds valid_before{};
  std::chrono::seconds valid_for{};
  bool with_id = false;
  bool template_wins = false;  // Over the three above, as in Kafka's Java client.

  bool operator==(const SignedAssertion&) const = default;
};

// A JWT without a signature, which a broker that is set up for development accepts.
struct UnsignedToken {
  std::string principal_claim = "sub";
  std::string principal;
  std::string scope_claim = "scope";
  std::vector<std::string> scopes;
  std::chrono::seconds lifetime{3600};
  std::map<std::string, std::variant<std::string, double, std::vector<std::string>>> other_claims;

  bool operator==(const UnsignedToken&) const = default;
};

// Each is valid from now. The error names the setting that is to blame.
std::expected<std::string, std::string> MakeJwt(const SignedAssertion& assertion);
std::string MakeJwt(const UnsignedToken& token);

}  // namespace lagwatch::kafka
