#include "kafka/login/aws_iam.h"

#include <absl/strings/escaping.h>
#include <aws/auth/credentials.h>
#include <aws/auth/signable.h>
#include <aws/auth/signing.h>
#include <aws/auth/signing_result.h>
#include <aws/http/request_response.h>
#include <aws/io/channel_bootstrap.h>
#include <aws/io/event_loop.h>
#include <aws/io/host_resolver.h>
#include <aws/io/tls_channel_handler.h>

#include <algorithm>
#include <condition_variable>
#include <format>
#include <mutex>

#include "kafka/login/environment.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using std::chrono::seconds;
using AwsCredentials = Owned<const aws_credentials, aws_credentials_release>;

constexpr seconds kSignatureLifetime{900};
// Instance credentials are replaced only five minutes before they expire.
constexpr seconds kTokenLifetime{300};

aws_byte_cursor Cursor(std::string_view text) {
  return aws_byte_cursor_from_array(text.data(), text.size());
}

std::string Text(aws_byte_cursor cursor) { return {cursor.ptr, cursor.ptr + cursor.len}; }

std::unexpected<std::string> LastError(std::string_view what) {
  return std::unexpected(std::format("{}: {}", what, aws_error_str(aws_last_error())));
}

aws_allocator* Allocator() {
  static aws_allocator* const allocator = [] {
    aws_auth_library_init(aws_default_allocator());
    return aws_default_allocator();
  }();
  return allocator;
}

// One I/O thread, started on first use and kept for the life of the process.
aws_client_bootstrap* Network() {
  static aws_client_bootstrap* const network = [] {
    aws_event_loop_group* loop = aws_event_loop_group_new_default(Allocator(), 1, nullptr);
    const aws_host_resolver_default_options names{.max_entries = 8, .el_group = loop};
    const aws_client_bootstrap_options options{
        .event_loop_group = loop,
        .host_resolver = aws_host_resolver_new_default(Allocator(), &names)};
    return aws_client_bootstrap_new(Allocator(), &options);
  }();
  return network;
}

auto NewTlsContext() {
  aws_tls_ctx_options options{};
  aws_tls_ctx_options_init_default_client(&options, Allocator());
  if (const std::string file = FindSystemTrust().file; !file.empty()) {
    aws_tls_ctx_options_override_default_trust_store_from_path(&options, nullptr, file.c_str());
  }
  Owned<aws_tls_ctx, aws_tls_ctx_release> context(aws_tls_client_ctx_new(Allocator(), &options));
  aws_tls_ctx_options_clean_up(&options);
  return context;
}

// Shared with the library's callback, which may come after the wait has ended.
struct Lookup {
  std::mutex mutex;
  std::condition_variable_any ended;
  bool done = false;
  AwsCredentials credentials;
};

void OnCredentials(aws_credentials* credentials, int /*error*/, void* share) {
  const std::unique_ptr<std::shared_ptr<Lookup>> owner(
      static_cast<std::shared_ptr<Lookup>*>(share));
  Lookup& lookup = **owner;
  const std::scoped_lock lock(lookup.mutex);
  if (credentials != nullptr) aws_credentials_acquire(credentials);
  lookup.credentials.reset(credentials);
  lookup.done = true;
  lookup.ended.notify_all();
}

// The chain is built anew each time: a kept one would cache keys that have since been rotated.
std::expected<AwsCredentials, std::string> FindCredentials(const AwsIam& iam,
                                                           const std::stop_token& stop) {
  const auto tls = NewTlsContext();
  if (!tls) return LastError("cannot set up TLS to AWS");
  const aws_credentials_provider_chain_default_options options{
      .bootstrap = Network(),
      .tls_ctx = tls.get(),
      .profile_name_override = Cursor(iam.profile),
      .skip_environment_credentials_provider = !iam.profile.empty()};
  const Owned<aws_credentials_provider, aws_credentials_provider_release> chain(
      aws_credentials_provider_new_chain_default(Allocator(), &options));

  const auto lookup = std::make_shared<Lookup>();
  auto* share = new std::shared_ptr<Lookup>(lookup);
  if (!chain || aws_credentials_provider_get_credentials(chain.get(), OnCredentials, share) != 0) {
    OnCredentials(nullptr, 0, share);
  }
  std::unique_lock lock(lookup->mutex);
  lookup->ended.wait_for(lock, stop, kTokenTimeout, [&] { return lookup->done; });
  if (!lookup->credentials) {
    return std::unexpected(
        "no AWS credentials in the environment, the shared files, a web identity, the container "
        "or the instance; give lagwatch a role, or set AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY");
  }
  return std::move(lookup->credentials);
}

struct Signing {
  aws_http_message* message;
  bool done = false;
};

void OnSigned(aws_signing_result* result, int error, void* target) {
  auto& signing = *static_cast<Signing*>(target);
  signing.done = error == 0 && aws_apply_signing_result_to_http_request(signing.message,
                                                                        Allocator(), result) == 0;
}

}  // namespace

std::expected<std::string, std::string> Presign(const AwsRequest& request, const AwsKeys& keys) {
  const AwsCredentials credentials(aws_credentials_new(
      Allocator(), Cursor(keys.id), Cursor(keys.secret), Cursor(keys.session_token), UINT64_MAX));
  const Owned<aws_http_message, aws_http_message_release> message(
      aws_http_message_new_request(Allocator()));
  aws_http_message_set_request_method(message.get(), aws_http_method_get);
  aws_http_message_set_request_path(message.get(), Cursor(request.target));
  aws_http_message_add_header(message.get(),
                              {.name = Cursor("Host"), .value = Cursor(request.host)});
  const Owned<aws_signable, aws_signable_destroy> signable(
      aws_signable_new_http_request(Allocator(), message.get()));

  aws_signing_config_aws config{
      .config_type = AWS_SIGNING_CONFIG_AWS,
      .algorithm = AWS_SIGNING_ALGORITHM_V4,
      .signature_type = AWS_ST_HTTP_REQUEST_QUERY_PARAMS,
      .region = Cursor(request.region),
      .service = Cursor(request.service),
      .credentials = credentials.get(),
      .expiration_in_seconds = static_cast<std::uint64_t>(request.valid_for.count())};
  aws_date_time_init_epoch_millis(&config.date, request.time.time_since_epoch().count() * 1000);

  // Given the credentials, the library signs before it returns.
  Signing signing{.message = message.get()};
  aws_sign_request_aws(Allocator(), signable.get(),
                       reinterpret_cast<const aws_signing_config_base*>(&config), OnSigned,
                       &signing);
  if (!signing.done) return LastError("cannot sign with the AWS credentials");
  aws_byte_cursor target{};
  aws_http_message_get_request_path(message.get(), &target);
  return "https://" + request.host + Text(target);
}

std::expected<Token, std::string> FetchToken(const AwsIam& iam, const std::stop_token& stop) {
  const auto found = FindCredentials(iam, stop);
  if (!found) return std::unexpected(found.error());
  const aws_credentials* credentials = found->get();
  const AwsRequest connect{.host = std::format("kafka.{}.amazonaws.com", iam.region),
                           .target = "/?Action=kafka-cluster%3AConnect",
                           .region = iam.region,
                           .service = "kafka-cluster",
                           .time = std::chrono::floor<seconds>(std::chrono::system_clock::now()),
                           .valid_for = kSignatureLifetime};
  const auto url = Presign(connect, {Text(aws_credentials_get_access_key_id(credentials)),
                                     Text(aws_credentials_get_secret_access_key(credentials)),
                                     Text(aws_credentials_get_session_token(credentials))});
  if (!url) return std::unexpected(url.error());

  const std::uint64_t now = connect.time.time_since_epoch().count();
  const std::uint64_t renew_by =
      std::clamp<std::uint64_t>(aws_credentials_get_expiration_timepoint_seconds(credentials),
                                now + 2, now + kTokenLifetime.count());
  return Token{.value = absl::WebSafeBase64Escape(*url + "&User-Agent=lagwatch"),
               .lifetime = seconds(renew_by - now)};
}

}  // namespace lagwatch::kafka
