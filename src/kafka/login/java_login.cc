#include "kafka/login/java_login.h"

#include <absl/strings/match.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <vector>

#include "kafka/login/java_options.h"
#include "kafka/login/java_syntax.h"
#include "kafka/login/login_modules.h"

namespace lagwatch::kafka {
namespace {

constexpr std::string_view kSameIdentity =
    " is Java code that lagwatch cannot run; give the same user's password, keytab or token with "
    "the --sasl flags, and remove this";

// Empty if the key is not set.
std::string TakeClass(ClientSettings& settings, std::string_view key) {
  static const RE2 known(
      R"(org\.apache\.kafka\..*|software\.amazon\.msk\.auth\.iam\..*|)"
      R"(io\.strimzi\.kafka\.oauth\.client\.JaasClientOauthLoginCallbackHandler)");
  const auto name = settings.Take(key);
  if (!name) return "";
  if (!RE2::FullMatch(name->value, known))
    throw BadSetting(*name, std::format("the class{}", kSameIdentity));
  return name->value;
}

JavaClasses TakeClasses(ClientSettings& settings) {
  using enum JavaClasses::Handler;
  TakeClass(settings, "sasl.login.class");
  const std::string client = TakeClass(settings, "sasl.client.callback.handler.class");
  const std::string login = TakeClass(settings, "sasl.login.callback.handler.class");
  JavaClasses classes{.retriever = TakeClass(settings, "sasl.oauthbearer.jwt.retriever.class")};
  if (login.ends_with(".OAuthBearerLoginCallbackHandler")) classes.handler = kApache;
  if (login.starts_with("io.strimzi.")) classes.handler = kStrimzi;
  if (login.starts_with("software.amazon.") || client.starts_with("software.amazon."))
    classes.handler = kAmazon;
  return classes;
}

// KAFKA_OPTS may have been set for another program, so it only fills in for a properties file that
// asks for SASL and leaves the login out.
std::optional<Setting> FileOfKafkaOpts(const ClientSettings& settings) {
  constexpr auto kOwnLogins = std::to_array<std::string_view>(
      {"sasl.username", "sasl.password", "sasl.kerberos.keytab", "sasl.kerberos.principal",
       "sasl.oauthbearer.client.secret", kTokenFile, kJaasConfig});
  const auto is_set = [&](std::string_view key) { return settings.Find(key) != nullptr; };
  if (!is_set(kSaslByFile) || std::ranges::any_of(kOwnLogins, is_set)) return std::nullopt;
  std::string path = JavaSystemProperty("java.security.auth.login.config");
  if (path.starts_with('=')) path.erase(0, 1);  // Java's way to say "this file alone".
  if (path.empty()) return std::nullopt;
  return Setting{PathOfFileUrl(path), "java.security.auth.login.config in KAFKA_OPTS"};
}

// Java's own files may refer to system properties. The name is not shown: it may be a password's.
std::string WithSystemProperties(std::string_view text, const std::string& origin) {
  static const RE2 next(R"(((?s:.*?))\$\{([^{}]+)\})");
  std::string filled;
  std::string_view before;
  std::string_view name;
  while (RE2::Consume(&text, next, &before, &name)) {
    const std::string value = JavaSystemProperty(name);
    if (value.empty()) {
      throw BadSetting(origin + ": a ${...} in it names no system property; write the value out");
    }
    filled.append(before).append(value);
  }
  return filled.append(text);
}

// A section may list a module for each of several mechanisms.
JaasEntry ChooseEntry(const std::vector<JaasEntry>& entries, const Setting* mechanism) {
  const std::string wanted = mechanism == nullptr ? "GSSAPI" : mechanism->value;
  const auto found = std::ranges::find_if(entries, [&](const JaasEntry& entry) {
    const auto served = MechanismOf(entry.login_module);
    return served && absl::StartsWithIgnoreCase(wanted, *served);
  });
  return found == entries.end() ? entries.front() : *found;
}

JavaLogin ReadJaasFile(const Setting& path, const Setting* mechanism) {
  const std::string origin = std::format("{}: {}", path.origin, path.value);
  const auto entries = ParseJaasSection(TextOf(path), "KafkaClient");
  if (!entries) throw BadSetting(std::format("{}: {}", origin, entries.error()));
  JavaLogin login{.entry = ChooseEntry(*entries, mechanism), .origin = origin};
  for (auto& [name, value] : login.entry.options) value = WithSystemProperties(value, origin);
  return login;
}

std::optional<JavaLogin> TakeEntry(ClientSettings& settings) {
  std::optional<Setting> file = settings.Take(kJaasFile);
  if (!file) file = FileOfKafkaOpts(settings);
  const auto text = settings.Take(kJaasConfig);
  if (file) return ReadJaasFile(*file, settings.Find("sasl.mechanisms"));
  if (!text) return std::nullopt;
  const auto entry = ParseJaasEntry(text->value);
  if (!entry) throw BadSetting(*text, entry.error());
  return JavaLogin{.entry = *entry, .origin = text->origin};
}

}  // namespace

void TranslateJavaLogin(ClientSettings& settings) {
  const JavaClasses classes = TakeClasses(settings);
  const auto login = TakeEntry(settings);
  if (login && !MechanismOf(login->entry.login_module)) {
    throw BadSetting(
        std::format("{}: {}{}", login->origin, login->entry.login_module, kSameIdentity));
  }
  AddJavaLogin(login.value_or(JavaLogin{.origin = "the properties file"}), classes, settings);
}

}  // namespace lagwatch::kafka
