#include "kafka/login/token_login.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>

#include "kafka/login/certificates.h"
#include "kafka/login/library_properties.h"
#include "kafka/login/tls.h"
#include "kafka/login/token_grants.h"

namespace lagwatch::kafka {
namespace {

constexpr const char* kAzureMetadataUrl = "http://169.254.169.254/metadata/identity/oauth2/token";

void AddExtension(std::string_view text, const Setting& origin, TokenLogin& login) {
  static const RE2 extension("([A-Za-z]+)=([ -~]*)");
  std::string name;
  std::string value;
  if (!RE2::FullMatch(absl::StripLeadingAsciiWhitespace(text), extension, &name, &value)) {
    throw BadSetting(origin, "write each extension as name=value, with letters for a name");
  }
  login.extensions.emplace_back(name, value);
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

// The options of Kafka's own module that begin with unsecuredLogin.
UnsignedToken TakeJavasUnsignedToken(ClientSettings& settings, TokenLogin& login) {
  UnsignedToken token;
  for (const auto& [option, setting] : settings.TakeAll(kUnsignedPrefix)) {
    const auto [kind, name] =
        std::pair<std::string, std::string>(absl::StrSplit(option, absl::MaxSplits('_', 1)));
    const std::string& value = setting.value;
    double number = 0;
    const bool is_number = absl::SimpleAtod(value, &number) && std::abs(number) < 1e15;
    if (kind == "StringClaim") {
      token.other_claims[name] = value;
    } else if (kind == "ListClaim") {  // It begins with its own separator.
      token.other_claims[name] =
          std::vector<std::string>(absl::StrSplit(value, value.front(), absl::SkipEmpty()));
    } else if (kind == "NumberClaim" && is_number) {
      token.other_claims[name] = number;
    } else if (kind == "Extension") {
      AddExtension(std::format("{}={}", name, value), setting, login);
    } else if (kind == "PrincipalClaimName") {
      token.principal_claim = value;
    } else if (kind == "LifetimeSeconds" && is_number && number >= 1) {
      token.lifetime = std::chrono::seconds(static_cast<int>(std::min(number, 1e9)));
    } else if (kind != "ScopeClaimName") {
      throw BadSetting(setting, "unsecuredLogin" + option + " is unknown, or needs a number");
    }
  }
  if (!token.other_claims.contains(token.principal_claim)) {
    throw BadSetting("SASL OAUTHBEARER needs unsecuredLoginStringClaim_" + token.principal_claim);
  }
  return token;
}

// The list has commas between its parts. As in librdkafka, \, is a comma within one.
void AddExtensionList(const Setting& list, TokenLogin& login) {
  static const RE2 next(R"(((?:\\,|[^,])+),?)");
  std::string_view rest = list.value;
  for (std::string each; RE2::Consume(&rest, next, &each);) {
    AddExtension(absl::StrReplaceAll(absl::StripAsciiWhitespace(each), {{"\\,", ","}}), list,
                 login);
  }
  if (!rest.empty()) AddExtension(rest, list, login);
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

WebTls TakeTokenServerTls(ClientSettings& settings) {
  if (const Setting* ca = settings.Find("https.ca.location");
      ca != nullptr && ca->value != "probe") {
    if (std::error_code error; !std::filesystem::exists(ca->value, error))
      throw BadSetting(*ca, "no such file or directory");
  }
  WebTls tls{.ca_location = settings.TakeValue("https.ca.location"),
             .ca_pem = settings.TakeValue("https.ca.pem")};
  if (tls.ca_location.empty() && tls.ca_pem.empty()) {
    const std::string password = settings.TakeValue("https.truststore.password");
    if (const auto store = TakeStore(settings, "https.truststore", password))
      tls.ca_pem = ReadAuthorities(*store);
  }
  if (const auto identity = TakeIdentity(settings, "https.")) {
    tls.client_chain = identity->chain;
    tls.client_key = identity->key;
  }
  tls.check_name = !settings.Take(kHttpsAnyName);
  return tls;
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
  server.tls = TakeTokenServerTls(settings);
  if (azure) {
    server.grant = AzureManagedIdentity{};
  } else {
    server.grant = TakeGrant(settings);
    server.scope = settings.TakeValue("sasl.oauthbearer.scope");
    server.audience = settings.TakeValue("sasl.oauthbearer.audience");
    if (const auto type = settings.Take("sasl.oauthbearer.client.grant.type"))
      server.client_grant_type = type->value;
  }
  return server;
}

TokenSource TakeSource(ClientSettings& settings, TokenLogin& login) {
  if (const auto given = TakeGivenToken(settings, "sasl.oauthbearer.token"))
    return std::visit([](const auto& source) -> TokenSource { return source; }, *given);
  if (TakeOrDefault(settings, "enable.sasl.oauthbearer.unsecure.jwt") == "true")
    return TakeUnsignedToken(settings, login);
  const Setting url = settings.Take("sasl.oauthbearer.token.endpoint.url").value_or(Setting{});
  if (url.value.empty() && settings.HasPrefix(kUnsignedPrefix))
    return TakeJavasUnsignedToken(settings, login);
  if (std::string path; RE2::FullMatch(url.value, "file:(?://)?(.+)", &path)) {
    return CheckedTokenFile({path, url.origin});
  }
  return TakeTokenServer(settings, url);
}

}  // namespace

TokenLogin TakeTokenLogin(ClientSettings& settings) {
  TokenLogin login;
  login.source = TakeSource(settings, login);
  if (const auto list = settings.Take("sasl.oauthbearer.extensions")) {
    AddExtensionList(*list, login);
    return login;
  }
  for (const auto& [name, setting] : settings.TakeAll(kExtensionPrefix))
    AddExtension(std::format("{}={}", name, setting.value), setting, login);
  return login;
}

}  // namespace lagwatch::kafka
