#include "kafka/login/flags.h"

#include <absl/strings/str_join.h>

#include <filesystem>
#include <utility>

namespace lagwatch::kafka {
namespace {

std::string_view NameOf(config::Sasl::Mechanism mechanism) {
  using enum config::Sasl::Mechanism;
  switch (mechanism) {
    case kPlain:
      return "PLAIN";
    case kScramSha256:
      return "SCRAM-SHA-256";
    case kScramSha512:
      return "SCRAM-SHA-512";
    case kGssapi:
      return "GSSAPI";
    case kOauthBearer:
      return "OAUTHBEARER";
    case kAwsIam:
      return kAwsMechanism;
  }
  std::unreachable();
}

void AddSecretFile(std::string_view key, const Setting& path, ClientSettings& settings) {
  if (!path.value.empty()) settings.Set(key, {SecretOf(path), path.origin});
}

// kafka_exporter's Helm chart names a certificate and a key beside the CA, even when its secret
// holds the CA alone. Any other missing file is a mistake.
bool NamesChartsAbsentPair(const config::Tls& tls) {
  const auto absent = [&](const std::filesystem::path& path) {
    std::error_code error;
    return !path.empty() &&
           path.parent_path() == std::filesystem::path(tls.ca_file).parent_path() &&
           !std::filesystem::exists(path, error) && !error;
  };
  return !tls.ca_file.empty() && absent(tls.cert_file) && absent(tls.key_file);
}

void AddTlsFlags(const config::Tls& tls, ClientSettings& settings) {
  settings.Set(kServerName, {tls.server_name, "--tls.server-name"});
  settings.Set("ssl.ca.location", {tls.ca_file, "--tls.ca-file"});
  if (NamesChartsAbsentPair(tls)) {
    settings.warnings.emplace_back(
        "neither --tls.cert-file nor --tls.key-file exists, so no client certificate is offered");
  } else {
    settings.Set("ssl.certificate.location", {tls.cert_file, "--tls.cert-file"});
    settings.Set("ssl.key.location", {tls.key_file, "--tls.key-file"});
  }
  AddSecretFile("ssl.key.password", {tls.key_password_file, "--tls.key-password-file"}, settings);
  if (tls.insecure_skip_verify) {
    settings.Set("enable.ssl.certificate.verification",
                 {"false", "--tls.insecure-skip-tls-verify"});
  }
}

void AddSaslFlags(const config::Sasl& sasl, ClientSettings& settings) {
  if (sasl.mechanism) {
    settings.Set("sasl.mechanisms", {std::string(NameOf(*sasl.mechanism)), "--sasl.mechanism"});
  }
  if (!sasl.handshake) settings.Set(kNoHandshake, {"true", "--sasl.handshake=false"});
  settings.Set("sasl.username", {sasl.username, "--sasl.username"});
  // These three may come from variables that were set for something else, such as another cluster.
  const auto set = [&](std::string_view key, const std::string& value, const char* flag,
                       const char* variable, std::string_view synonym = {}) {
    const bool given = settings.Find(key) != nullptr || settings.Find(synonym) != nullptr;
    if (given && sasl.fallback_variables.contains(variable)) return;
    settings.Set(key, {value, flag, sasl.enabled || sasl.mechanism.has_value()});
  };
  set("sasl.password", sasl.password.value, "--sasl.password", "SASL_USER_PASSWORD",
      "sasl.oauthbearer.client.secret");
  set("sasl.oauthbearer.token.endpoint.url", sasl.oauth_token_url, "--sasl.oauthbearer-token-url",
      "SASL_OAUTHBEARER_TOKEN_URL");
  // AWS_REGION says where lagwatch runs, so the brokers' names come before it.
  if (!sasl.fallback_variables.contains("AWS_REGION"))
    set(kAwsRegion, sasl.aws_region, "--sasl.aws-region", "AWS_REGION");
  settings.Set(kJaasFile, {sasl.jaas_file, "--sasl.jaas-file"});
  AddSecretFile("sasl.password", {sasl.password_file, "--sasl.password-file"}, settings);
  settings.Set("sasl.oauthbearer.scope",
               {absl::StrJoin(sasl.oauth_scopes, " "), "--sasl.oauthbearer-scopes"});
  settings.Set(kTokenFile, {sasl.oauth_token_file, "--sasl.oauthbearer-token-file"});
  settings.Set("sasl.kerberos.service.name", {sasl.kerberos_service_name, "--sasl.service-name"});
  settings.Set(kKerberosConfig, {sasl.kerberos_config_path, "--sasl.kerberos-config-path"});
  settings.Set(kKerberosRealm, {sasl.kerberos_realm, "--sasl.realm"});
  settings.Set("sasl.kerberos.keytab", {sasl.kerberos_keytab_path, "--sasl.keytab-path"});
  settings.Set(kKerberosAuthType, {sasl.kerberos_auth_type, "--sasl.kerberos-auth-type"});
  // --sasl.disable-PA-FX-FAST always holds: FAST needs an armour ticket, and lagwatch has none.
}

}  // namespace

void AddFlags(const config::Connection& connection, ClientSettings& settings) {
  settings.Set("bootstrap.servers", {absl::StrJoin(connection.servers, ","), "--kafka.server"});
  AddTlsFlags(connection.tls, settings);
  AddSaslFlags(connection.sasl, settings);
}

}  // namespace lagwatch::kafka
