#include "kafka/login/login_modules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <filesystem>
#include <format>
#include <initializer_list>
#include <map>
#include <utility>

#include "kafka/login/environment_variables.h"
#include "kafka/login/java_options.h"

namespace lagwatch::kafka {
namespace {

using Handler = JavaClasses::Handler;
// Each option's name, and the setting that it becomes.
using OptionNames = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// The options of one entry. Each is taken once, so that those that are left can be named.
class ModuleOptions {
 public:
  ModuleOptions(const JavaLogin& login, ClientSettings& settings)
      : options_(login.entry.options),
        names_may_be_secret_(login.entry.has_unquoted_secret),
        origin_(login.origin),
        settings_(settings) {}

  std::optional<std::string> Take(std::string_view name) {
    auto node = options_.extract(std::string(name));
    if (!node) return std::nullopt;
    return std::move(node.mapped());
  }
  bool TakeSwitch(std::string_view name) {
    return absl::EqualsIgnoreCase(Take(name).value_or(""), "true");
  }
  void Override(const std::string& name, const std::string& value) {
    if (!value.empty()) options_[name] = value;
  }

  void Set(std::string_view key, std::string_view value) {
    if (settings_.Find(key) == nullptr) settings_.Set(key, {std::string(value), origin_, true});
  }
  void Rename(OptionNames names) {
    for (const auto& [name, key] : names) Set(key, Take(name).value_or(""));
  }
  void RenameAll(std::string_view prefix, std::string_view key_prefix) {
    for (const auto& [name, value] : Properties(options_)) {
      if (!name.starts_with(prefix)) continue;
      Set(std::format("{}{}", key_prefix, name.substr(prefix.size())), value);
      options_.erase(name);
    }
  }

  [[noreturn]] void Refuse(std::string_view problem) const {
    throw BadSetting(std::format("{}: {}", origin_, problem));
  }

  void WarnOfTheRest() const {
    // A broker's users, timings, tracing, and what a client reads from its own token.
    static const RE2 harmless(
        R"(user_.*|serviceName|storeKey|renewTGT|renewTicket|doNotPrompt|debug|client|)"
        R"(refreshKrb5Config|isInitiator|(use|try)FirstPass|(store|clear)Pass|)"
        R"(awsDebugCreds|awsMaxRetries|awsMaxBackOffTimeMs|)"
        R"((oauth\.)?ssl\.(protocol|.*store\.type|secure\.random\.implementation)|)"
        R"(oauth\.(.*username\.(claim|prefix|extraction)|.*\.seconds|http\..*|config\.id|)"
        R"(access\.token\.is\.jwt|tokens\.not\.jwt|enable\.metrics|include\.accept\.header))");
    for (const auto& [name, value] : options_) {
      if (RE2::FullMatch(name, harmless)) continue;
      if (names_may_be_secret_) {
        settings_.warnings.push_back(
            origin_ +
            ": an option has no effect, and may be part of a secret; put the secret in quotes");
        return;
      }
      settings_.warnings.push_back(std::format("{}: the option {} has no effect", origin_, name));
    }
  }

 private:
  Properties options_;
  bool names_may_be_secret_;
  const std::string& origin_;
  ClientSettings& settings_;
};

void AddPasswordModule(ModuleOptions& options) {
  if (options.TakeSwitch("tokenauth")) options.Set(kDelegationToken, "true");
  options.Rename({{"username", "sasl.username"}, {"password", "sasl.password"}});
}

void AddKerberosModule(ModuleOptions& options) {
  options.Rename(
      {{"principal", "sasl.kerberos.principal"}, {"serviceName", "sasl.kerberos.service.name"}});
  const bool use_keytab = options.TakeSwitch("useKeyTab");
  const bool use_cache = options.TakeSwitch("useTicketCache");
  const std::string cache = options.Take("ticketCache").value_or("");
  std::string keytab = PathOfFileUrl(options.Take("keyTab").value_or(""));
  if (use_keytab && keytab.empty()) keytab = JavaSystemProperty("user.home") + "/krb5.keytab";
  // Given both, Java tries the cache first. The principal is the same, and a keytab never expires.
  std::error_code error;
  if (use_cache && !(use_keytab && std::filesystem::exists(keytab, error))) {
    options.Set(kTicketCache, PathOfFileUrl(cache));
  } else {
    options.Set("sasl.kerberos.keytab", keytab);
  }
  options.Set(kKerberosConfig, JavaSystemProperty("java.security.krb5.conf"));
}

void AddAmazonModule(ModuleOptions& options) {
  options.Set(kAwsJavaOrder, "true");
  options.Rename({{"awsProfileName", kAwsProfile},
                  {"awsRoleArn", "sasl.aws.role.arn"},
                  {"awsRoleSessionName", "sasl.aws.role.session.name"},
                  {"awsRoleExternalId", "sasl.aws.role.external.id"},
                  {"awsRoleAccessKeyId", "sasl.aws.access.key.id"},
                  {"awsRoleSecretAccessKey", "sasl.aws.secret.access.key"},
                  {"awsRoleSessionToken", "sasl.aws.session.token"},
                  {"awsAddDefaultProviders", "sasl.aws.default.providers"},
                  {"awsStsRegion", "sasl.aws.sts.region"},
                  {"awsShouldUseFips", "sasl.aws.sts.fips"}});
}

// Both handlers take the token server's TLS settings as options.
void AddTokenServerTls(ModuleOptions& options, const std::string& prefix) {
  if (options.Take(prefix + "endpoint.identification.algorithm") == "")
    options.Set(kHttpsAnyName, "true");
  options.Rename({{prefix + "truststore.location", "https.truststore.location"},
                  {prefix + "truststore.certificates", "https.truststore.pem"},
                  {prefix + "truststore.password", "https.truststore.password"}});
}

void AddApacheOauth(ModuleOptions& options, const JavaClasses& classes) {
  if (classes.handler == Handler::kNone) options.RenameAll("unsecuredLogin", kUnsignedPrefix);
  if (classes.retriever.ends_with(".JwtBearerJwtRetriever")) {
    options.Set("sasl.oauthbearer.grant.type", "urn:ietf:params:oauth:grant-type:jwt-bearer");
  } else if (classes.handler == Handler::kApache) {
    options.Set(kAssertionProvesClient, "true");
  }
  options.Rename({{"clientId", "sasl.oauthbearer.client.id"},
                  {"clientSecret", "sasl.oauthbearer.client.secret"},
                  {"scope", "sasl.oauthbearer.scope"},
                  {"ssl.keystore.location", "https.keystore.location"},
                  {"ssl.keystore.password", "https.keystore.password"},
                  {"ssl.keystore.certificate.chain", "https.certificate.pem"},
                  {"ssl.keystore.key", "https.key.pem"},
                  {"ssl.key.password", "https.key.password"}});
  options.RenameAll("extension_", kExtensionPrefix);
  AddTokenServerTls(options, "ssl.");
}

void AddStrimziOauth(ModuleOptions& options) {
  const OptionNames names{
      {"oauth.token.endpoint.uri", "sasl.oauthbearer.token.endpoint.url"},
      {"oauth.client.id", "sasl.oauthbearer.client.id"},
      {"oauth.client.secret", "sasl.oauthbearer.client.secret"},
      {"oauth.scope", "sasl.oauthbearer.scope"},
      {"oauth.audience", "sasl.oauthbearer.audience"},
      {"oauth.client.credentials.grant.type", "sasl.oauthbearer.client.grant.type"},
      {"oauth.access.token", "sasl.oauthbearer.token.text"},
      {"oauth.access.token.location", kTokenFile},
      {"oauth.refresh.token", "sasl.oauthbearer.refresh.token.text"},
      {"oauth.refresh.token.location", "sasl.oauthbearer.refresh.token.file"},
      {"oauth.password.grant.username", "sasl.oauthbearer.user.name"},
      {"oauth.password.grant.password", "sasl.oauthbearer.user.password"},
      {"oauth.client.assertion", "sasl.oauthbearer.client.assertion.text"},
      {"oauth.client.assertion.location", "sasl.oauthbearer.client.assertion.file"},
      {"oauth.client.assertion.type", "sasl.oauthbearer.client.assertion.type"}};
  // As in Strimzi, a variable beats an option, and a system property beats both.
  const auto look_outside = [&](const std::string& name) {
    const std::string upper = absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{".", "_"}}));
    options.Override(name, Variable(name.c_str()));
    options.Override(name, Variable(upper.c_str()));
    options.Override(name, JavaSystemProperty(name));
  };
  for (const auto& [name, key] : names) look_outside(std::string(name));
  for (const char* part : {"location", "certificates", "password"})
    look_outside(std::format("oauth.ssl.truststore.{}", part));
  options.Rename(names);
  options.RenameAll("oauth.sasl.extension.", kExtensionPrefix);
  AddTokenServerTls(options, "oauth.ssl.");
}

}  // namespace

std::optional<std::string_view> MechanismOf(std::string_view login_module) {
  static const std::map<std::string_view, std::string_view> mechanisms{
      {"PlainLoginModule", "PLAIN"},
      {"ScramLoginModule", "SCRAM"},
      {"Krb5LoginModule", "GSSAPI"},
      {"OAuthBearerLoginModule", "OAUTHBEARER"},
      {"IAMLoginModule", kAwsMechanism}};
  const auto found = mechanisms.find(login_module);
  if (found == mechanisms.end()) return std::nullopt;
  return found->second;
}

void AddJavaLogin(const JavaLogin& login, const JavaClasses& classes, ClientSettings& settings) {
  std::string_view mechanism = MechanismOf(login.entry.login_module).value_or("");
  if (classes.handler == Handler::kAmazon) {
    // Amazon's handler turns a file's OAUTHBEARER into IAM.
    mechanism = kAwsMechanism;
    const Setting* stated = settings.Find("sasl.mechanisms");
    if (stated != nullptr && stated->may_go_unused) settings.Take("sasl.mechanisms");
  }
  ModuleOptions options(login, settings);
  if (mechanism != "SCRAM") options.Set("sasl.mechanisms", mechanism);
  if (mechanism == "PLAIN" || mechanism == "SCRAM") {
    AddPasswordModule(options);
  } else if (mechanism == "GSSAPI") {
    AddKerberosModule(options);
  } else if (mechanism == kAwsMechanism) {
    AddAmazonModule(options);
  } else if (classes.handler == Handler::kStrimzi) {
    AddStrimziOauth(options);
  } else {
    AddApacheOauth(options, classes);
  }
  options.WarnOfTheRest();
}

}  // namespace lagwatch::kafka
