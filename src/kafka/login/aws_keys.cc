#include "kafka/login/aws_keys.h"

#include <aws/auth/credentials.h>
#include <aws/common/string.h>
#include <aws/io/channel_bootstrap.h>
#include <aws/io/event_loop.h>
#include <aws/io/host_resolver.h>
#include <aws/io/tls_channel_handler.h>
#include <aws/sdkutils/aws_profile.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <format>
#include <mutex>

#include "kafka/login/aws_library.h"
#include "kafka/login/environment_variables.h"
#include "kafka/login/web_request.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using AwsString = Owned<aws_string, aws_string_destroy>;
using AwsProfiles = Owned<aws_profile_collection, aws_profile_collection_release>;
using AwsProvider = Owned<aws_credentials_provider, aws_credentials_provider_release>;
using FoundKeys = std::expected<AwsKeys, std::string>;

// One profile of ~/.aws/config and ~/.aws/credentials, as they are now.
class SharedProfile {
 public:
  explicit SharedProfile(const std::string& name) {
    const aws_byte_cursor given = AwsCursor(name);
    name_.reset(aws_get_profile_name(AwsAllocator(), name.empty() ? nullptr : &given));
    const auto read = [](const AwsString& path, aws_profile_source_type type) {
      if (!path) return AwsProfiles();
      return AwsProfiles(aws_profile_collection_new_from_file(AwsAllocator(), path.get(), type));
    };
    const AwsProfiles config =
        read(AwsString(aws_get_config_file_path(AwsAllocator(), nullptr)), AWS_PST_CONFIG);
    const AwsProfiles keys = read(AwsString(aws_get_credentials_file_path(AwsAllocator(), nullptr)),
                                  AWS_PST_CREDENTIALS);
    all_.reset(aws_profile_collection_new_from_merge(AwsAllocator(), config.get(), keys.get()));
  }

  [[nodiscard]] std::string Name() const { return aws_string_c_str(name_.get()); }

  [[nodiscard]] std::string Value(const char* key) const {
    const aws_profile* profile =
        all_ ? aws_profile_collection_get_profile(all_.get(), name_.get()) : nullptr;
    if (profile == nullptr) return "";
    const AwsString name(aws_string_new_from_c_str(AwsAllocator(), key));
    const aws_profile_property* property = aws_profile_get_property(profile, name.get());
    return property == nullptr ? "" : aws_string_c_str(aws_profile_property_get_value(property));
  }

  [[nodiscard]] bool NamesAnIdentity() const {
    constexpr std::array kKeys{"aws_access_key_id", "role_arn", "credential_process",
                               "sso_account_id"};
    return std::ranges::any_of(kKeys, [&](const char* key) { return !Value(key).empty(); });
  }

 private:
  AwsString name_;
  AwsProfiles all_;
};

// One I/O thread, started on first use and kept for the life of the process.
aws_client_bootstrap* AwsNetwork() {
  static aws_client_bootstrap* const network = [] {
    aws_event_loop_group* loop = aws_event_loop_group_new_default(AwsAllocator(), 1, nullptr);
    const aws_host_resolver_default_options names{.max_entries = 8, .el_group = loop};
    const aws_client_bootstrap_options options{
        .event_loop_group = loop,
        .host_resolver = aws_host_resolver_new_default(AwsAllocator(), &names)};
    return aws_client_bootstrap_new(AwsAllocator(), &options);
  }();
  return network;
}

auto NewTlsContext() {
  aws_tls_ctx_options options{};
  aws_tls_ctx_options_init_default_client(&options, AwsAllocator());
  if (const std::string file = FindSystemTrust().file; !file.empty()) {
    aws_tls_ctx_options_override_default_trust_store_from_path(&options, nullptr, file.c_str());
  }
  Owned<aws_tls_ctx, aws_tls_ctx_release> context(aws_tls_client_ctx_new(AwsAllocator(), &options));
  aws_tls_ctx_options_clean_up(&options);
  return context;
}

// Shared with the library's callback, which may come after the wait has ended.
struct Lookup {
  std::mutex mutex;
  std::condition_variable_any ended;
  bool done = false;
  std::optional<AwsKeys> keys;
};

AwsKeys KeysOf(const aws_credentials* credentials) {
  AwsKeys keys{AwsText(aws_credentials_get_access_key_id(credentials)),
               AwsText(aws_credentials_get_secret_access_key(credentials)),
               AwsText(aws_credentials_get_session_token(credentials))};
  const std::uint64_t end = aws_credentials_get_expiration_timepoint_seconds(credentials);
  if (end < UINT32_MAX) keys.expires = std::chrono::sys_seconds(std::chrono::seconds(end));
  return keys;
}

void OnCredentials(aws_credentials* credentials, int /*error*/, void* share) {
  const std::unique_ptr<std::shared_ptr<Lookup>> owner(
      static_cast<std::shared_ptr<Lookup>*>(share));
  Lookup& lookup = **owner;
  const std::scoped_lock lock(lookup.mutex);
  if (credentials != nullptr) lookup.keys = KeysOf(credentials);
  lookup.done = true;
  lookup.ended.notify_all();
}

// Each provider is built anew: a kept one would cache keys that have since been rotated.
FoundKeys AskProvider(const AwsProvider& provider, const std::stop_token& stop,
                      const std::string& failure) {
  if (!provider) return std::unexpected(failure);
  const auto lookup = std::make_shared<Lookup>();
  auto* share = new std::shared_ptr<Lookup>(lookup);
  if (aws_credentials_provider_get_credentials(provider.get(), OnCredentials, share) != 0)
    OnCredentials(nullptr, 0, share);
  std::unique_lock lock(lookup->mutex);
  lookup->ended.wait_for(lock, stop, kTokenTimeout, [&] { return lookup->done; });
  if (!lookup->keys) return std::unexpected(failure);
  return *lookup->keys;
}

// AWS's libraries make up a new session name each time.
AwsRole SteadyRole(const std::string& arn, const std::string& session_name) {
  return {.arn = arn, .session_name = session_name.empty() ? "lagwatch" : session_name};
}

FoundKeys FromProfile(const SharedProfile& profile, const StsEndpoint& sts,
                      const std::stop_token& stop) {
  if (const std::string file = profile.Value("web_identity_token_file"); !file.empty()) {
    const AwsRole role = SteadyRole(profile.Value("role_arn"), profile.Value("role_session_name"));
    return AssumeRoleWithWebIdentity(sts, role, file, stop);
  }
  const std::string name = profile.Name();
  if (!profile.Value("sso_account_id").empty() && profile.Value("aws_access_key_id").empty()) {
    return std::unexpected(std::format(
        "the AWS profile {0} uses single sign-on; name another that has credential_process = aws "
        "configure export-credentials --profile {0}",
        name));
  }
  const auto tls = NewTlsContext();
  const aws_credentials_provider_profile_options options{
      .profile_name_override = AwsCursor(name), .bootstrap = AwsNetwork(), .tls_ctx = tls.get()};
  return AskProvider(
      AwsProvider(aws_credentials_provider_new_profile(AwsAllocator(), &options)), stop,
      std::format("no AWS credentials from the profile {}; check its keys, role or process", name));
}

// The library's chain finds nothing else to try before these two.
FoundKeys FromContainerOrInstance(const std::stop_token& stop) {
  const auto tls = NewTlsContext();
  const aws_credentials_provider_chain_default_options options{.bootstrap = AwsNetwork(),
                                                               .tls_ctx = tls.get()};
  return AskProvider(
      AwsProvider(aws_credentials_provider_new_chain_default(AwsAllocator(), &options)), stop,
      "no AWS credentials in the environment, the shared files, a web identity, the container or "
      "the instance; give lagwatch a role, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

FoundKeys DefaultKeys(const AwsIdentity& identity, const std::stop_token& stop) {
  AwsKeys given{Variable("AWS_ACCESS_KEY_ID"), Variable("AWS_SECRET_ACCESS_KEY"),
                Variable("AWS_SESSION_TOKEN")};
  if (!given.id.empty() && !given.secret.empty()) return given;

  const SharedProfile profile("");
  const std::string token_file = Variable("AWS_WEB_IDENTITY_TOKEN_FILE");
  const AwsRole role = SteadyRole(Variable("AWS_ROLE_ARN"), Variable("AWS_ROLE_SESSION_NAME"));
  const bool has_web_identity = !token_file.empty() && !role.arn.empty();
  if (has_web_identity && (identity.java_order || !profile.NamesAnIdentity()))
    return AssumeRoleWithWebIdentity(identity.sts, role, token_file, stop);
  if (profile.NamesAnIdentity()) return FromProfile(profile, identity.sts, stop);
  return FromContainerOrInstance(stop);
}

}  // namespace

std::expected<AwsKeys, std::string> FindAwsKeys(const AwsIdentity& identity,
                                                const std::stop_token& stop) {
  if (!identity.profile.empty()) {
    const SharedProfile profile(identity.profile);
    if (profile.NamesAnIdentity()) return FromProfile(profile, identity.sts, stop);
    if (identity.profile_required && !identity.role)
      return std::unexpected("the shared files give no AWS credentials to " + identity.profile);
  }
  if (!identity.role) return DefaultKeys(identity, stop);
  const FoundKeys caller = identity.caller ? *identity.caller : DefaultKeys(identity, stop);
  if (!caller) return caller;
  return AssumeRole(identity.sts, *identity.role, *caller, stop);
}

std::string RegionOfAwsProfile(const std::string& name) {
  return SharedProfile(name).Value("region");
}

}  // namespace lagwatch::kafka
