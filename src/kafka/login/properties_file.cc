#include "kafka/login/properties_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <format>
#include <map>
#include <utility>
#include <vector>

#include "kafka/login/java_syntax.h"
#include "kafka/login/library_properties.h"
#include "model/text.h"

namespace lagwatch::kafka {
namespace {

using Renames = std::map<std::string_view, std::string_view>;

struct LoginModule {
  std::string_view mechanism;  // Empty where the module serves several.
  Renames options;
};

const LoginModule* FindLoginModule(std::string_view name) {
  static const Renames user{{"username", "sasl.username"}, {"password", "sasl.password"}};
  static const std::map<std::string_view, LoginModule> modules{
      {"PlainLoginModule", {"PLAIN", user}},
      {"ScramLoginModule", {"", user}},
      {"Krb5LoginModule",
       {"GSSAPI",
        {{"keyTab", "sasl.kerberos.keytab"},
         {"principal", "sasl.kerberos.principal"},
         {"serviceName", "sasl.kerberos.service.name"}}}},
      {"OAuthBearerLoginModule",
       {"OAUTHBEARER",
        {{"clientId", "sasl.oauthbearer.client.id"},
         {"clientSecret", "sasl.oauthbearer.client.secret"},
         {"scope", "sasl.oauthbearer.scope"},
         {"awsProfileName", kAwsProfile}}}},
      {"IAMLoginModule", {kAwsMechanism, {{"awsProfileName", kAwsProfile}}}},
  };
  const auto found = modules.find(name);
  return found == modules.end() ? nullptr : &found->second;
}

void AddJaasEntry(const Setting& jaas, ClientSettings& settings) {
  static const RE2 harmless(
      "user_.*|serviceName|useKeyTab|storeKey|useTicketCache|renewTGT|renewTicket|doNotPrompt|"
      "debug|refreshKrb5Config|client|isInitiator|awsDebugCreds|awsMaxRetries|awsMaxBackOffTimeMs");
  const auto entry = ParseJaasEntry(jaas.value);
  if (!entry) throw BadSetting(jaas, entry.error());
  const LoginModule* login = FindLoginModule(entry->login_module);
  if (login == nullptr) {
    throw BadSetting(
        jaas, entry->login_module + " is Java code that lagwatch cannot run; use the --sasl flags");
  }
  const auto set = [&](std::string_view key, std::string_view value) {
    settings.Set(key, {std::string(value), jaas.origin, true});
  };
  set("sasl.mechanisms", login->mechanism);  // sasl.mechanism sorts later, and wins.
  std::vector<std::string> extensions;
  for (const auto& [name, value] : entry->options) {
    if (const auto known = login->options.find(name); known != login->options.end()) {
      set(known->second, value);
    } else if (std::string_view extension = name; absl::ConsumePrefix(&extension, "extension_")) {
      extensions.push_back(std::format("{}={}", extension, value));
    } else if (!RE2::FullMatch(name, harmless)) {
      throw BadSetting(jaas, "lagwatch cannot honour the option " + name + "; remove it");
    }
  }
  set("sasl.oauthbearer.extensions", absl::StrJoin(extensions, ","));
}

// Deals with a key that is Java's alone, or that means something else there.
bool AddJavaKey(std::string_view key, Setting& setting, ClientSettings& settings) {
  static const Renames renames{
      {"ssl.truststore.location", "ssl.ca.location"},
      {"ssl.truststore.certificates", "ssl.ca.pem"},
      {"ssl.truststore.password", kTruststorePassword},
      {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
      {"ssl.keystore.key", "ssl.key.pem"},
  };
  std::string& value = setting.value;
  if (const auto renamed = renames.find(key); renamed != renames.end()) {
    settings.Set(renamed->second, setting);
  } else if (key == "sasl.jaas.config") {
    AddJaasEntry(setting, settings);
  } else if (key == "ssl.enabled.protocols") {
    if (!value.contains("TLSv1.2")) {
      throw BadSetting(setting, "lagwatch always offers TLS 1.2 and 1.3; limit them on the broker");
    }
  } else if (key == "ssl.cipher.suites" && value.starts_with("TLS_")) {
    throw BadSetting(setting, "use OpenSSL's names for the ciphers, or limit them on the broker");
  } else if (key.ends_with(".callback.handler.class")) {
    if (value.starts_with("software.amazon.msk.auth.iam.")) {
      settings.Set("sasl.mechanisms", {std::string(kAwsMechanism), setting.origin, true});
    } else if (!value.starts_with("org.apache.kafka.")) {
      throw BadSetting(setting, "lagwatch cannot run Java code; use the --sasl flags");
    }
  } else if (key == "config.providers") {
    throw BadSetting(setting, "lagwatch fills in no placeholders; use --sasl.password-file");
  } else {
    return false;
  }
  return true;
}

}  // namespace

void AddPropertiesFile(const std::string& path, ClientSettings& settings) {
  static const RE2 used(R"(bootstrap\.servers|metadata\.broker\.list|client\.id|config\.providers|)"
                        R"((enable\.)?(security|ssl|sasl|https)\..*)");
  // The choice of Java's own implementations, and the timing of its logins.
  static const RE2 harmless(
      R"(ssl\.((key|trust)store\.type|(key|trust)manager\.algorithm|protocol|client\.auth|)"
      R"(secure\.random\.implementation)|)"
      R"(sasl\.(login\.(refresh|retry|connect|read)\..*|oauthbearer\.header\.urlencode|)"
      R"(kerberos\.(ticket\.renew\..*|min\.time\.before\.relogin|kinit\.cmd)))");

  const Setting file{path, "--kafka.properties-file"};
  const auto properties = ParseJavaProperties(TextOf(file));
  if (!properties) throw BadSetting(file, std::format("{}: {}", path, properties.error()));

  // Handler classes come last: Amazon's turn OAUTHBEARER into IAM.
  std::multimap<bool, std::pair<std::string_view, std::string_view>> ordered;
  for (const auto& [key, value] : *properties) {
    if (RE2::FullMatch(key, used) && !RE2::FullMatch(key, harmless)) {
      ordered.emplace(key.ends_with(".class"),
                      std::pair<std::string_view, std::string_view>(key, value));
    }
  }
  for (const auto& [last, property] : ordered) {
    const auto& [key, text] = property;
    // Kafka trims every value.
    Setting setting{std::string(absl::StripAsciiWhitespace(text)),
                    std::format("{} in {}", key, path), true};
    if (ValidText(setting.value) != setting.value) {
      throw BadSetting(setting, "the value is not UTF-8; save the file as UTF-8");
    }
    if (key == "ssl.endpoint.identification.algorithm" && setting.value.empty()) {
      setting.value = "none";
    }
    if (setting.value.empty() || AddJavaKey(key, setting, settings)) continue;
    AddLibraryProperty(key, std::move(setting), settings);
  }
}

}  // namespace lagwatch::kafka
