#include "kafka/login/token_grants.h"

#include <format>

#include "kafka/login/certificates.h"
#include "kafka/login/library_properties.h"

namespace lagwatch::kafka {
namespace {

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
  if (const auto file = settings.Take(kJavaTemplateFile)) {
    assertion.json_template = TextOf(*file);
    assertion.template_wins = true;
  }
  if (const auto made = MakeJwt(assertion); !made) throw BadSetting(made.error());
  return assertion;
}

Proof TakeAssertion(ClientSettings& settings) {
  if (const auto path = settings.Take("sasl.oauthbearer.assertion.file"))
    return CheckedTokenFile(*path);
  return TakeSignedAssertion(settings);
}

ClientCredentials TakeClient(ClientSettings& settings) {
  return {.id = Required(settings.TakeEither("sasl.username", "sasl.oauthbearer.client.id"),
                         "OAUTHBEARER", "a client id: set --sasl.username"),
          .secret = settings.TakeEither("sasl.password", "sasl.oauthbearer.client.secret")};
}

// In the order in which Strimzi prefers them.
Grant TakeGrantOfClient(ClientSettings& settings) {
  ClientCredentials client = TakeClient(settings);
  if (const auto token = TakeGivenToken(settings, "sasl.oauthbearer.refresh.token"))
    return RefreshGrant{client, *token};
  if (const auto user = settings.Take("sasl.oauthbearer.user.name")) {
    return PasswordGrant{client, user->value,
                         Required(settings.TakeValue("sasl.oauthbearer.user.password"),
                                  "OAUTHBEARER", "oauth.password.grant.password")};
  }
  if (!client.secret.empty()) return client;
  const auto assertion = TakeGivenToken(settings, "sasl.oauthbearer.client.assertion");
  if (!assertion) {
    throw BadSetting(
        "SASL OAUTHBEARER needs a client secret: set --sasl.password-file or SASL_USER_PASSWORD");
  }
  ClientAssertion grant{.id = client.id, .assertion = *assertion};
  if (const auto type = settings.Take("sasl.oauthbearer.client.assertion.type"))
    grant.type = type->value;
  return grant;
}

}  // namespace

Grant TakeGrant(ClientSettings& settings) {
  if (TakeOrDefault(settings, "sasl.oauthbearer.grant.type").ends_with("jwt-bearer"))
    return AssertionGrant{TakeAssertion(settings)};
  if (!settings.HasPrefix("sasl.oauthbearer.assertion.")) return TakeGrantOfClient(settings);
  if (!settings.Take(kAssertionProvesClient)) return AssertionGrant{TakeAssertion(settings)};

  // Without one of these two, Kafka's Java client goes by the secret.
  const bool asserts = settings.Find("sasl.oauthbearer.assertion.file") != nullptr ||
                       settings.Find("sasl.oauthbearer.assertion.claim.iss") != nullptr;
  if (!asserts && settings.Find("sasl.oauthbearer.client.secret") != nullptr)
    return TakeGrantOfClient(settings);
  return ClientAssertion{.id = settings.TakeEither("sasl.username", "sasl.oauthbearer.client.id"),
                         .assertion = TakeAssertion(settings),
                         .or_as_grant = true};
}

std::optional<Proof> TakeGivenToken(ClientSettings& settings, const std::string& name) {
  const auto path = settings.Take(name + ".file");
  const auto text = settings.Take(name + ".text");
  if (path) return CheckedTokenFile(*path);
  if (!text) return std::nullopt;
  FixedToken token{text->value};
  if (const auto read = FetchToken(token, {}); !read) throw BadSetting(*text, read.error());
  return token;
}

TokenFile CheckedTokenFile(const Setting& path) {
  TextOf(path);
  TokenFile file{path.value};
  if (const auto token = FetchToken(file, {}); !token) throw BadSetting(path, token.error());
  return file;
}

}  // namespace lagwatch::kafka
