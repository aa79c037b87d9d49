#include "kafka/login/token_login.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <cstdlib>
#include <filesystem>
#include <format>

#include "kafka/login/certificates.h"
#include "kafka/login/library_properties.h"

namespace lagwatch::kafka {
namespace {

constexpr const char* kAzureMetadataUrl = "http://169.254.169.254/metadata/identity/oauth2/token";

// The value as librdkafka spells it, or the library's default.
std::string TakeOrDefault(ClientSettings& settings, const char* name) {
  Properties given;
  if (const auto setting = settings.Take(name)) given[name] = setting->value;
  return EffectiveValue(given, name);
}

void AddExtension(std::string_view text, const Setting& origin, TokenLogin& login) {
  static const RE2 extension("([A-Za-z]+)=([ -~]*)");
  std::string name;
  std::string value;
  if (!RE2::FullMatch(absl::StripAsciiWhitespace(text), extension, &name, &value)) {
    throw BadSetting(origin, "write each extension as name=value, with letters for a name");
  }
  login.extensions.emplace_back(name, value);
}

TokenFile CheckedTokenFile(const Setting& path) {
  TextOf(path);
  TokenFile file{path.value};
  if (const auto token = FetchToken(file, {}); !token) throw BadSetting(path, token.error());
  return file;
}

// sasl.oauthbearer.config holds words such as principal=alice.
UnsignedToken TakeUnsignedToken(ClientSettings& settings, TokenLogin& login) {
  const Setting config = settings.Take("sasl.oauthbearer.config").value_or(Setting{});
  UnsignedToken token;
  for (std::string_view word : absl::StrSplit(config.value, ' ', absl::SkipEmpty())) {
    int seconds = 0;
    if (absl::ConsumePrefix(&word, "principal=")) {
      token.principal = word;
    } else if (absl::ConsumePrefix(&word, "principalClaimName=")) {
      token.principal_claim = word;
    } else if (absl::ConsumePrefix(&word, "scope=")) {
      token.scopes = absl::StrSplit(word, ',', absl::SkipEmpty());
    } else if (absl::ConsumePrefix(&word, "scopeClaimName=")) {
      token.scope_claim = word;
    } else if (absl::ConsumePrefix(&word, "extension_")) {
      AddExtension(word, config, login);
    } else if (absl::ConsumePrefix(&word, "lifeSeconds=") && absl::SimpleAtoi(word, &seconds) &&
               seconds > 0) {
      token.lifetime = std::chrono::seconds(seconds);
    } else {
      throw BadSetting(config,
                       "it takes principal, principalClaimName, scope, scopeClaimName, lifeSeconds "
                       "and extension_NAME, each with =VALUE");
    }
  }
  Required(token.principal, "OAUTHBEARER", "principal=NAME in sasl.oauthbearer.config");
  return token;
}

SignedAssertion TakeSignedAssertion(ClientSettings& settings) {
  const auto take = [&](std::string_view name) {
    return TakeOrDefault(settings, std::format("sasl.oauthbearer.assertion.{}", name).c_str());
  };
  const auto path = settings.Take("sasl.oauthbearer.assertion.private.key.file");
  const auto pem = settings.Take("sasl.oauthbearer.assertion.private.key.pem");
  if (!path && !pem) {
    throw BadSetting(
        "an assertion needs sasl.oauthbearer.assertion.file or "
        "sasl.oauthbearer.assertion.private.key.file");
  }
  Store key = path ? Store{*path, BytesOf(*path)} : Store{{.origin = pem->origin}, pem->value};
  key.password = take("private.key.passphrase");

  SignedAssertion assertion{
      .algorithm = take("algorithm"),
      .key = ReadKey(key, "sasl.oauthbearer.assertion.private.key.passphrase"),
      .subject = take("claim.sub"),
      .issuer = take("claim.iss"),
      .audience = take("claim.aud"),
      .valid_before = std::chrono::seconds(std::stoi(take("claim.nbf.seconds"))),
      .valid_for = std::chrono::seconds(std::stoi(take("claim.exp.seconds"))),
      .with_id = take("claim.jti.include") == "true"};
  if (const auto file = settings.Take("sasl.oauthbearer.assertion.jwt.template.file"))
    assertion.json_template = TextOf(*file);
  if (const auto made = MakeJwt(assertion); !made) throw BadSetting(made.error());
  return assertion;
}

// sasl.oauthbearer.config holds query=PARAMETERS.
std::string TakeAzureUrl(ClientSettings& settings, const std::string& given_url) {
  std::string url = given_url.empty() ? kAzureMetadataUrl : given_url;
  const auto config = settings.Take("sasl.oauthbearer.config");
  if (!config) return url;
  std::string_view query = config->value;
  if (!absl::ConsumePrefix(&query, "query=")) throw BadSetting(*config, "write query=PARAMETERS");
  return std::format("{}{}{}", url, url.contains('?') ? '&' : '?', query);
}

decltype(TokenServer::grant) TakeGrant(ClientSettings& settings) {
  const bool by_assertion =
      TakeOrDefault(settings, "sasl.oauthbearer.grant.type").ends_with("jwt-bearer") ||
      settings.HasPrefix("sasl.oauthbearer.assertion.");
  if (const auto path = settings.Take("sasl.oauthbearer.assertion.file"))
    return AssertionFile{CheckedTokenFile(*path).path};
  if (by_assertion) return TakeSignedAssertion(settings);
  return ClientCredentials{
      .id = Required(settings.TakeEither("sasl.username", "sasl.oauthbearer.client.id"),
                     "OAUTHBEARER", "a client id: set --sasl.username"),
      .secret = Required(settings.TakeEither("sasl.password", "sasl.oauthbearer.client.secret"),
                         "OAUTHBEARER",
                         "a client secret: set --sasl.password-file or SASL_USER_PASSWORD")};
}

TokenServer TakeTokenServer(ClientSettings& settings, const Setting& url) {
  TokenServer server{.url = url.value};
  const bool azure =
      TakeOrDefault(settings, "sasl.oauthbearer.metadata.authentication.type") == "azure_imds";
  if (azure) server.url = TakeAzureUrl(settings, url.value);
  Required(server.url, "OAUTHBEARER",
           "--sasl.oauthbearer-token-url or --sasl.oauthbearer-token-file");
  if (!RE2::FullMatch(server.url, R"((?i)https?://\S+)")) {
    throw BadSetting(url, "the URL must begin with https:// or http://");
  }
  settings.Take("sasl.oauthbearer.method");
  if (const Setting* ca = settings.Find("https.ca.location");
      ca != nullptr && ca->value != "probe") {
    if (std::error_code error; !std::filesystem::exists(ca->value, error))
      throw BadSetting(*ca, "no such file or directory");
  }
  server.ca_location = settings.TakeValue("https.ca.location");
  server.ca_pem = settings.TakeValue("https.ca.pem");
  if (azure) {
    server.grant = AzureManagedIdentity{};
  } else {
    server.grant = TakeGrant(settings);
    server.scope = settings.TakeValue("sasl.oauthbearer.scope");
  }
  return server;
}

TokenSource TakeSource(ClientSettings& settings, TokenLogin& login) {
  if (const auto path = settings.Take(kTokenFile)) return CheckedTokenFile(*path);
  if (TakeOrDefault(settings, "enable.sasl.oauthbearer.unsecure.jwt") == "true")
    return TakeUnsignedToken(settings, login);
  const Setting url = settings.Take("sasl.oauthbearer.token.endpoint.url").value_or(Setting{});
  if (std::string path; RE2::FullMatch(url.value, "file:(?://)?(.+)", &path)) {
    return CheckedTokenFile({path, url.origin});
  }
  return TakeTokenServer(settings, url);
}

}  // namespace

TokenLogin TakeTokenLogin(ClientSettings& settings) {
  TokenLogin login;
  login.source = TakeSource(settings, login);
  if (const auto extensions = settings.Take("sasl.oauthbearer.extensions")) {
    for (const std::string_view each : absl::StrSplit(extensions->value, ','))
      AddExtension(each, *extensions, login);
  }
  return login;
}

TokenLogin TakeAwsLogin(ClientSettings& settings, const std::string& servers) {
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
  return {.source = iam};
}

}  // namespace lagwatch::kafka
