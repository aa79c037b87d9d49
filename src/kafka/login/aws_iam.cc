#include "kafka/login/aws_iam.h"

#include <absl/strings/escaping.h>
#include <aws/auth/credentials.h>
#include <aws/auth/signable.h>
#include <aws/auth/signing.h>
#include <aws/auth/signing_result.h>
#include <aws/http/request_response.h>

#include <algorithm>
#include <format>

#include "kafka/login/aws_library.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using std::chrono::seconds;
using AwsCredentials = Owned<const aws_credentials, aws_credentials_release>;

constexpr seconds kSignatureLifetime{900};
// Instance credentials are replaced only five minutes before they expire.
constexpr seconds kTokenLifetime{300};

std::unexpected<std::string> LastError(std::string_view what) {
  return std::unexpected(std::format("{}: {}", what, aws_error_str(aws_last_error())));
}

struct Signing {
  aws_http_message* message;
  bool done = false;
};

void OnSigned(aws_signing_result* result, int error, void* target) {
  auto& signing = *static_cast<Signing*>(target);
  signing.done = error == 0 && aws_apply_signing_result_to_http_request(
                                   signing.message, AwsAllocator(), result) == 0;
}

}  // namespace

std::expected<std::string, std::string> Presign(const AwsRequest& request, const AwsKeys& keys) {
  const AwsCredentials credentials(aws_credentials_new(AwsAllocator(), AwsCursor(keys.id),
                                                       AwsCursor(keys.secret),
                                                       AwsCursor(keys.session_token), UINT64_MAX));
  const Owned<aws_http_message, aws_http_message_release> message(
      aws_http_message_new_request(AwsAllocator()));
  aws_http_message_set_request_method(message.get(), aws_http_method_get);
  aws_http_message_set_request_path(message.get(), AwsCursor(request.target));
  aws_http_message_add_header(message.get(),
                              {.name = AwsCursor("Host"), .value = AwsCursor(request.host)});
  const Owned<aws_signable, aws_signable_destroy> signable(
      aws_signable_new_http_request(AwsAllocator(), message.get()));

  aws_signing_config_aws config{
      .config_type = AWS_SIGNING_CONFIG_AWS,
      .algorithm = AWS_SIGNING_ALGORITHM_V4,
      .signature_type = AWS_ST_HTTP_REQUEST_QUERY_PARAMS,
      .region = AwsCursor(request.region),
      .service = AwsCursor(request.service),
      .credentials = credentials.get(),
      .expiration_in_seconds = static_cast<std::uint64_t>(request.valid_for.count())};
  aws_date_time_init_epoch_millis(&config.date, request.time.time_since_epoch().count() * 1000);

  // Given the credentials, the library signs before it returns.
  Signing signing{.message = message.get()};
  aws_sign_request_aws(AwsAllocator(), signable.get(),
                       reinterpret_cast<const aws_signing_config_base*>(&config), OnSigned,
                       &signing);
  if (!signing.done) return LastError("cannot sign with the AWS credentials");
  aws_byte_cursor target{};
  aws_http_message_get_request_path(message.get(), &target);
  return "https://" + request.host + AwsText(target);
}

std::expected<Token, std::string> FetchToken(const AwsIam& iam, const std::stop_token& stop) {
  const auto keys = FindAwsKeys(iam.identity, stop);
  if (!keys) return std::unexpected(keys.error());
  const AwsRequest connect{.host = std::format("kafka.{}.amazonaws.com", iam.region),
                           .target = "/?Action=kafka-cluster%3AConnect",
                           .region = iam.region,
                           .service = "kafka-cluster",
                           .time = std::chrono::floor<seconds>(std::chrono::system_clock::now()),
                           .valid_for = kSignatureLifetime};
  const auto url = Presign(connect, *keys);
  if (!url) return std::unexpected(url.error());

  const seconds left = keys->expires ? *keys->expires - connect.time : kTokenLifetime;
  return Token{.value = absl::WebSafeBase64Escape(*url + "&User-Agent=lagwatch"),
               .lifetime = std::clamp(left, seconds(2), kTokenLifetime)};
}

}  // namespace lagwatch::kafka
