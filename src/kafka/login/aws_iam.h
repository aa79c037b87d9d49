// Amazon MSK's IAM login: an OAUTHBEARER token that is a presigned request to connect.
#pragma once

#include <chrono>
#include <expected>
#include <stop_token>
#include <string>

#include "kafka/login/aws_keys.h"
#include "kafka/login/oauth.h"

namespace lagwatch::kafka {

struct AwsIam {
  std::string region;
  AwsIdentity identity;

  bool operator==(const AwsIam&) const = default;
};

// Blocks and fails as FindAwsKeys does.
std::expected<Token, std::string> FetchToken(const AwsIam& iam, const std::stop_token& stop);

struct AwsRequest {
  std::string host;
  std::string target;  // Path and query of a GET.
  std::string region;
  std::string service;
  std::chrono::sys_seconds time;
  std::chrono::seconds valid_for;
};

// The request's URL, with a Signature Version 4 in its query. It does not use the network.
std::expected<std::string, std::string> Presign(const AwsRequest& request, const AwsKeys& keys);

}  // namespace lagwatch::kafka
