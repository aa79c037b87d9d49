#include "kafka/login/aws_sts.h"

#include <absl/time/time.h>
#include <re2/re2.h>

#include <format>

#include "kafka/login/environment_variables.h"
#include "kafka/login/oauth.h"
#include "kafka/login/web_request.h"

namespace lagwatch::kafka {
namespace {

constexpr std::string_view kGlobalRegion = "aws-global";

// Keys, times and codes hold no character that XML escapes.
std::string Element(const std::string& xml, std::string_view name, std::string_view form) {
  std::string text;
  RE2::PartialMatch(xml, RE2(std::format(R"(<{0}>\s*({1})\s*</{0}>)", name, form)), &text);
  return text;
}

std::expected<AwsKeys, std::string> KeysIn(const WebResponse& response) {
  if (response.status != 200) {
    // The message beside the code may quote the request.
    return std::unexpected(std::format("STS answered HTTP {} {}; check the role's trust policy",
                                       response.status,
                                       Element(response.body, "Code", "[A-Za-z]{1,64}")));
  }
  const auto value = [&](std::string_view name) {
    return Element(response.body, name, R"([\w+/=.:-]+)");
  };
  AwsKeys keys{value("AccessKeyId"), value("SecretAccessKey"), value("SessionToken")};
  if (keys.id.empty() || keys.secret.empty()) return std::unexpected("STS's answer holds no keys");
  if (absl::Time end; absl::ParseTime(absl::RFC3339_full, value("Expiration"), &end, nullptr))
    keys.expires = std::chrono::sys_seconds(std::chrono::seconds(absl::ToUnixSeconds(end)));
  return keys;
}

WebRequest RoleRequest(const StsEndpoint& sts, std::string_view action, const AwsRole& role) {
  return {.url = sts.Url(),
          .form = "Version=2011-06-15" + FormField("Action", action) +
                  FormField("RoleArn", role.arn) + FormField("RoleSessionName", role.session_name) +
                  FormField("ExternalId", role.external_id)};
}

std::expected<AwsKeys, std::string> AskSts(const WebRequest& request, const AwsRole& role,
                                           const std::stop_token& stop) {
  return SendWebRequest(request, stop)
      .transform_error([](const WebFailure& failure) { return "STS: " + failure.cause; })
      .and_then(KeysIn)
      .transform_error([&](const std::string& cause) {
        return std::format("cannot assume the role {}: {}", role.arn, cause);
      });
}

}  // namespace

std::string StsEndpoint::Url() const {
  for (const char* name : {"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"}) {
    if (std::string url = Variable(name); !url.empty()) return url;
  }
  if (region == kGlobalRegion) return "https://sts.amazonaws.com/";
  // GovCloud's ordinary endpoints are its FIPS ones.
  const bool apart = fips && !region.starts_with("us-gov-");
  return std::format("https://sts{}.{}.amazonaws.com{}/", apart ? "-fips" : "", region,
                     region.starts_with("cn-") ? ".cn" : "");
}

std::expected<AwsKeys, std::string> AssumeRole(const StsEndpoint& sts, const AwsRole& role,
                                               const AwsKeys& caller, const std::stop_token& stop) {
  WebRequest request = RoleRequest(sts, "AssumeRole", role);
  request.user = caller.id;
  request.password = caller.secret;
  request.aws_scope = (sts.region == kGlobalRegion ? "us-east-1" : sts.region) + ":sts";
  if (!caller.session_token.empty())
    request.headers.push_back("X-Amz-Security-Token: " + caller.session_token);
  return AskSts(request, role, stop);
}

std::expected<AwsKeys, std::string> AssumeRoleWithWebIdentity(const StsEndpoint& sts,
                                                              const AwsRole& role,
                                                              const std::string& token_file,
                                                              const std::stop_token& stop) {
  const auto token = FetchToken(TokenFile{token_file}, stop);
  if (!token) return std::unexpected("no web identity: " + token.error());
  WebRequest request = RoleRequest(sts, "AssumeRoleWithWebIdentity", role);
  request.form += FormField("WebIdentityToken", token->value);
  return AskSts(request, role, stop);
}

}  // namespace lagwatch::kafka
