// Asks AWS's Security Token Service for a role's keys. AWS's C library has such a client too, but
// it hides the cause of a refusal, and reaches no port but 443.
#pragma once

#include <chrono>
#include <expected>
#include <optional>
#include <stop_token>
#include <string>

namespace lagwatch::kafka {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string session_token;
  std::optional<std::chrono::sys_seconds> expires;

  bool operator==(const AwsKeys&) const = default;
};

struct AwsRole {
  std::string arn;
  // Part of the identity: MSK ends a connection that logs in again under another name.
  std::string session_name;
  std::string external_id;

  bool operator==(const AwsRole&) const = default;
};

// AWS_ENDPOINT_URL_STS or AWS_ENDPOINT_URL replaces the address that follows from this.
struct StsEndpoint {
  std::string region;
  bool fips = false;

  [[nodiscard]] std::string Url() const;
  bool operator==(const StsEndpoint&) const = default;
};

// Each blocks for up to kTokenTimeout, or until `stop`. An error names the role and STS's code for
// the refusal, and shows no key or token.
std::expected<AwsKeys, std::string> AssumeRole(const StsEndpoint& sts, const AwsRole& role,
                                               const AwsKeys& caller, const std::stop_token& stop);
std::expected<AwsKeys, std::string> AssumeRoleWithWebIdentity(const StsEndpoint& sts,
                                                              const AwsRole& role,
                                                              const std::string& token_file,
                                                              const std::stop_token& stop);

}  // namespace lagwatch::kafka
