#include "kafka/login/sasl.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <cstdlib>
#include <filesystem>
#include <format>

#include "kafka/login/environment.h"

namespace lagwatch::kafka {
namespace {

std::string Required(std::string value, std::string_view mechanism, std::string_view what) {
  if (value.empty()) throw BadSetting(std::format("SASL {} needs {}", mechanism, what));
  return value;
}

constexpr std::string_view kPasswordSources =
    "a password: set --sasl.password-file or SASL_USER_PASSWORD";

std::string TakeMechanism(ClientSettings& settings) {
  if (const auto given = settings.Take("sasl.mechanisms")) {
    static const RE2 known("PLAIN|SCRAM-SHA-(256|512)|GSSAPI|OAUTHBEARER|AWS_MSK_IAM");
    std::string mechanism = absl::AsciiStrToUpper(given->value);
    if (RE2::FullMatch(mechanism, known)) return mechanism;
    throw BadSetting(*given,
                     "use PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, GSSAPI, OAUTHBEARER or AWS_MSK_IAM");
  }
  // kafka_exporter's Helm chart gives Kerberos settings with no mechanism. Nothing else is guessed:
  // PLAIN would send the password as it is.
  if (settings.HasPrefix("sasl.kerberos.")) return "GSSAPI";
  throw BadSetting(
      "SASL needs --sasl.mechanism: plain, scram-sha256, scram-sha512, gssapi, oauthbearer or "
      "awsiam");
}

void TakePassword(ClientSettings& settings, const std::string& mechanism, Login& login) {
  settings.library["sasl.username"] = login.username =
      Required(settings.TakeValue("sasl.username"), mechanism, "a user: set --sasl.username");
  settings.library["sasl.password"] = login.password =
      Required(settings.TakeValue("sasl.password"), mechanism, kPasswordSources);
}

// The value of a flag that several mechanisms share, or else of the mechanism's own property.
std::string TakeEither(ClientSettings& settings, std::string_view shared, std::string_view own) {
  const std::string first = settings.TakeValue(shared);
  const std::string second = settings.TakeValue(own);
  return first.empty() ? second : first;
}

KerberosLogin TakeKerberos(ClientSettings& settings) {
  KerberosLogin login{.principal = TakeEither(settings, "sasl.username", "sasl.kerberos.principal"),
                      .password = settings.TakeValue("sasl.password")};
  const std::string realm = settings.TakeValue(kKerberosRealm);
  if (!login.principal.empty() && !login.principal.contains('@') && !realm.empty()) {
    login.principal += "@" + realm;
  }
  if (const auto config = settings.Take(kKerberosConfig)) {
    if (TextOf(*config) != BytesOf(*config)) {
      throw BadSetting(*config, "Kerberos misreads a file with a byte order mark; save it without");
    }
    login.config_path = config->value;
  }

  // As in kafka_exporter, any type but keytabAuth means a password.
  const std::string type = settings.TakeValue(kKerberosAuthType);
  const auto keytab = settings.Take("sasl.kerberos.keytab");
  if (type == "keytabAuth" || (type.empty() && keytab && login.password.empty())) {
    login.password.clear();
    login.keytab_path =
        Required(keytab.value_or(Setting{}).value, "GSSAPI", "a keytab: set --sasl.keytab-path");
    login.keytab = BytesOf(*keytab);
    if (!login.keytab.starts_with("\x05"))
      throw BadSetting(*keytab, keytab->value + " is no keytab");
  } else if (!type.empty() || !login.password.empty()) {
    Required(login.principal, "GSSAPI", "a user: set --sasl.username");
    Required(login.password, "GSSAPI", kPasswordSources);
  }

  settings.PassOn("sasl.kerberos.service.name");
  settings.library["sasl.kerberos.min.time.before.relogin"] = "0";  // Or the library runs kinit.
  settings.Take(kNoHandshake);  // kafka_exporter applies it to every mechanism but this.
  return login;
}

std::vector<std::string> TakeExtensions(ClientSettings& settings) {
  const auto setting = settings.Take("sasl.oauthbearer.extensions");
  if (!setting) return {};
  static const RE2 extension("([A-Za-z]+)=([ -~]*)");
  std::vector<std::string> extensions;
  for (const std::string_view each : absl::StrSplit(setting->value, ',')) {
    std::string name;
    std::string value;
    if (!RE2::FullMatch(absl::StripAsciiWhitespace(each), extension, &name, &value)) {
      throw BadSetting(*setting, "write each extension as name=value, with letters for a name");
    }
    extensions.insert(extensions.end(), {name, value});
  }
  return extensions;
}

TokenFile CheckedTokenFile(const Setting& path) {
  TextOf(path);
  TokenFile file{path.value};
  if (const auto token = FetchToken(file, {}); !token) throw BadSetting(path, token.error());
  return file;
}

std::variant<TokenServer, TokenFile, AwsIam> TakeTokenSource(ClientSettings& settings) {
  if (const auto path = settings.Take(kTokenFile)) return CheckedTokenFile(*path);
  const Setting url = settings.Take("sasl.oauthbearer.token.endpoint.url").value_or(Setting{});
  Required(url.value, "OAUTHBEARER",
           "--sasl.oauthbearer-token-url or --sasl.oauthbearer-token-file");
  if (std::string path; RE2::FullMatch(url.value, "file:(?://)?(.+)", &path)) {
    return CheckedTokenFile({path, url.origin});
  }
  if (!RE2::FullMatch(url.value, R"((?i)https?://\S+)")) {
    throw BadSetting(url, "the URL must begin with https:// or http://");
  }
  settings.Take("sasl.oauthbearer.method");
  settings.Take("sasl.oauthbearer.grant.type");
  if (const Setting* ca = settings.Find("https.ca.location");
      ca != nullptr && ca->value != "probe") {
    if (std::error_code error; !std::filesystem::exists(ca->value, error))
      throw BadSetting(*ca, "no such file or directory");
  }
  return TokenServer{
      .url = url.value,
      .client_id = Required(TakeEither(settings, "sasl.username", "sasl.oauthbearer.client.id"),
                            "OAUTHBEARER", "a client id: set --sasl.username"),
      .client_secret = Required(
          TakeEither(settings, "sasl.password", "sasl.oauthbearer.client.secret"), "OAUTHBEARER",
          "a client secret: set --sasl.password-file or SASL_USER_PASSWORD"),
      .scope = settings.TakeValue("sasl.oauthbearer.scope"),
      .ca_location = settings.TakeValue("https.ca.location"),
      .ca_pem = settings.TakeValue("https.ca.pem")};
}

// Signed assertions, Azure's managed identity and unsigned tokens for development.
bool LibraryFetchesTokens(const ClientSettings& settings) {
  return settings.HasPrefix("sasl.oauthbearer.assertion.") ||
         settings.HasPrefix("sasl.oauthbearer.metadata.") ||
         settings.HasPrefix("sasl.oauthbearer.config");
}

void LeaveTokensToLibrary(ClientSettings& settings) {
  if (const auto path = settings.Take(kTokenFile)) {
    throw BadSetting(*path, "the sasl.oauthbearer properties name another source of tokens");
  }
  if (!settings.HasPrefix("sasl.oauthbearer.method") && !settings.HasPrefix("enable.sasl.")) {
    throw BadSetting("these sasl.oauthbearer properties also need sasl.oauthbearer.method=oidc");
  }
  if (const std::string file = FindSystemTrust().file; !settings.HasPrefix("https.ca.")) {
    settings.library["https.ca.location"] = file.empty() ? "probe" : file;
  }
  settings.PassOn("sasl.oauthbearer.");
  settings.PassOn("enable.sasl.");
}

AwsIam TakeAwsIam(ClientSettings& settings, const std::string& servers) {
  AwsIam iam{.region = settings.TakeValue(kAwsRegion), .profile = settings.TakeValue(kAwsProfile)};
  if (iam.region.empty()) {
    RE2::PartialMatch(servers, R"(\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com)",
                      &iam.region);
  }
  if (const char* here = std::getenv("AWS_REGION"); iam.region.empty() && here != nullptr) {
    iam.region = here;
  }
  if (!RE2::FullMatch(iam.region, "[a-z0-9-]+")) {
    throw BadSetting("SASL awsiam needs a region such as eu-west-1: set --sasl.aws-region");
  }
  // Some versions of kafka_exporter's Helm chart give a mechanism only together with a user.
  if (const auto user = settings.Take("sasl.username")) {
    settings.warnings.push_back(user->origin + " is not used: AWS credentials decide who logs in");
  }
  return iam;
}

}  // namespace

Login TakeSasl(ClientSettings& settings, const std::string& servers) {
  const std::string mechanism = TakeMechanism(settings);
  settings.library["sasl.mechanisms"] = mechanism == kAwsMechanism ? "OAUTHBEARER" : mechanism;
  Login login;
  if (mechanism == "GSSAPI") {
    login.kerberos = TakeKerberos(settings);
  } else if (mechanism == kAwsMechanism) {
    login.tokens = TakeAwsIam(settings, servers);
  } else if (mechanism != "OAUTHBEARER") {
    TakePassword(settings, mechanism, login);
  } else if (LibraryFetchesTokens(settings)) {
    LeaveTokensToLibrary(settings);
  } else {
    login.tokens = TakeTokenSource(settings);
    login.token_extensions = TakeExtensions(settings);
  }
  settings.RefuseRest(kNoHandshake,
                      "lagwatch cannot leave out the handshake, which every Kafka broker expects "
                      "for " +
                          mechanism + "; remove the flag");
  const std::string unused =
      std::format("this SASL {} login has no use for it; remove it", mechanism);
  settings.RefuseRest("sasl.", unused);
  settings.RefuseRest("enable.sasl.", unused);
  return login;
}

}  // namespace lagwatch::kafka
