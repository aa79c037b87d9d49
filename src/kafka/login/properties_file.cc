#include "kafka/login/properties_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include <format>
#include <map>
#include <utility>

#include "kafka/login/java_syntax.h"
#include "kafka/login/library_properties.h"
#include "kafka/login/placeholders.h"

namespace lagwatch::kafka {
namespace {

// Deals with a key that is Java's alone, or that means something else there.
bool AddJavaKey(std::string_view key, const Setting& setting, ClientSettings& settings) {
  static const std::map<std::string_view, std::string_view> renames{
      {"ssl.truststore.location", "ssl.ca.location"},
      {"ssl.truststore.certificates", "ssl.ca.pem"},
      {"ssl.truststore.password", kTruststorePassword},
      {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
      {"ssl.keystore.key", "ssl.key.pem"},
      {"ssl.enabled.protocols", kTlsVersions},
      {"sasl.jaas.config", kJaasConfig},
      {"sasl.oauthbearer.assertion.template.file", kJavaTemplateFile},
  };
  if (const auto renamed = renames.find(key); renamed != renames.end()) {
    settings.Set(renamed->second, setting);
  } else if (key.starts_with("sasl.") && key.ends_with(".class")) {
    settings.Set(key, setting);
  } else if (key == "ssl.engine.factory.class" || key == "security.providers") {
    if (setting.value.starts_with("org.apache.kafka.")) return true;
    throw BadSetting(setting,
                     "lagwatch cannot run Java code; remove this, and give the same certificate "
                     "and key in ssl.keystore.location");
  } else {
    // The second is what Java clients before 3.0 did unasked.
    return key == "client.dns.lookup" && setting.value == "default";
  }
  return true;
}

bool Matters(const std::string& key) {
  static const RE2 used(
      R"(bootstrap\.servers|metadata\.broker\.list|client\.id|client\.dns\.lookup|)"
      R"((enable\.)?(security|ssl|sasl|https)\..*)");
  // Keys that mean nothing to lagwatch: they choose Java's own implementations, time its logins,
  // say what it checks in its own token, or belong to a broker.
  static const RE2 harmless(
      R"(ssl\.((key|trust)store\.type|(key|trust)manager\.algorithm|protocol|provider|)"
      R"(secure\.random\.implementation|client\.auth|principal\..*|allow\..*)|)"
      R"(security\.inter\.broker\.protocol|)"
      R"(sasl\.(login\.(refresh|retry|connect|read)\..*|enabled\.mechanisms|mechanism\..*|server\..*|)"
      R"(oauthbearer\.(header\.urlencode|jwt\.validator\.class|(scope|sub)\.claim\.name|jwks\..*|)"
      R"(expected\..*|allow\.unverified\..*|clock\.skew\.seconds)|)"
      R"(kerberos\.(ticket\.renew\..*|min\.time\.before\.relogin|kinit\.cmd|principal\.to\..*)))");
  return RE2::FullMatch(key, used) && !RE2::FullMatch(key, harmless);
}

}  // namespace

void AddPropertiesFile(const std::string& path, ClientSettings& settings) {
  const Setting file{path, "--kafka.properties-file"};
  const auto properties = ParseJavaProperties(TextOf(file));
  if (!properties) throw BadSetting(file, std::format("{}: {}", path, properties.error()));

  for (const auto& [key, text] : *properties) {
    if (!Matters(key)) continue;
    Setting setting{text, std::format("{} in {}", key, path), true};
    setting.value = FillPlaceholders(setting, *properties);
    absl::StripAsciiWhitespace(&setting.value);  // Kafka trims every value.
    if (key == "ssl.endpoint.identification.algorithm" && setting.value.empty()) {
      setting.value = "none";
    }
    if (key == "security.protocol" && absl::StartsWithIgnoreCase(setting.value, "sasl")) {
      settings.Set(kSaslByFile, setting);
    }
    if (setting.value.empty() || AddJavaKey(key, setting, settings)) continue;
    if (IsLibraryProperty(key)) {
      AddLibraryProperty(key, std::move(setting), settings);
    } else {
      // Kafka's tools also go on without it.
      settings.warnings.push_back(setting.origin + " is not a known setting, and has no effect");
    }
  }
}

}  // namespace lagwatch::kafka
