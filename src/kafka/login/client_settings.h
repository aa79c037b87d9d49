// Connection settings from every source, in one vocabulary: librdkafka's property names, and the
// names below for what it lacks. Each step of Credentials::Read takes the settings it deals with,
// so one that nothing took can be refused instead of ignored.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::kafka {

using Properties = std::map<std::string, std::string>;

inline constexpr std::string_view kServerName = "ssl.server.name";
inline constexpr std::string_view kTruststorePassword = "ssl.truststore.password";
inline constexpr std::string_view kNoHandshake = "sasl.no.handshake";
inline constexpr std::string_view kKerberosConfig = "sasl.kerberos.config";
inline constexpr std::string_view kKerberosRealm = "sasl.kerberos.realm";
inline constexpr std::string_view kKerberosAuthType = "sasl.kerberos.auth.type";
inline constexpr std::string_view kTokenFile = "sasl.oauthbearer.token.file";
inline constexpr std::string_view kAwsRegion = "sasl.aws.region";
inline constexpr std::string_view kAwsProfile = "sasl.aws.profile";
// Java's own settings, until the step that deals with them.
inline constexpr std::string_view kTlsVersions = "ssl.enabled.protocols";
inline constexpr std::string_view kJaasConfig = "sasl.jaas.config";
inline constexpr std::string_view kJaasFile = "sasl.jaas.file";
inline constexpr std::string_view kSaslByFile = "sasl.by.file";  // The properties file asks for it.
inline constexpr std::string_view kJavaTemplateFile = "sasl.oauthbearer.assertion.template.file";
// Settings that only a JAAS entry can make. login_modules.cc has the simpler ones.
inline constexpr std::string_view kDelegationToken = "sasl.scram.tokenauth";
inline constexpr std::string_view kTicketCache = "sasl.kerberos.ticket.cache";
inline constexpr std::string_view kAwsJavaOrder = "sasl.aws.java.order";
inline constexpr std::string_view kHttpsAnyName = "https.any.name";
inline constexpr std::string_view kAssertionProvesClient = "sasl.oauthbearer.client.by.assertion";
inline constexpr std::string_view kExtensionPrefix = "sasl.oauthbearer.extension.";
inline constexpr std::string_view kUnsignedPrefix = "sasl.oauthbearer.unsigned.";
// A value of sasl.mechanisms.
inline constexpr std::string_view kAwsMechanism = "AWS_MSK_IAM";

struct Setting {
  std::string value;
  std::string origin;  // What the user wrote: a flag, or a key and its file.
  // Whether it is no error if nothing takes it. True for sources that other programs share: the
  // environment and the properties file.
  bool may_go_unused = false;

  auto operator<=>(const Setting&) const = default;
};

// Ends Credentials::Read, which returns the text as its error. It must not hold a secret.
class BadSetting : public std::runtime_error {
 public:
  explicit BadSetting(const std::string& problem) : std::runtime_error(problem) {}
  BadSetting(const Setting& setting, const std::string& problem)
      : BadSetting(setting.origin + ": " + problem) {}
};

// The settings that no step has taken yet. It lives within one Credentials::Read, on its thread.
class ClientSettings {
 public:
  // Replaces an earlier setting. An empty value sets nothing.
  void Set(std::string_view key, Setting setting);

  // Null if it is not set, or has been taken.
  [[nodiscard]] const Setting* Find(std::string_view key) const;
  [[nodiscard]] bool HasPrefix(std::string_view prefix) const;

  // Removes a setting and returns it. The other Take functions remove what they return, too.
  std::optional<Setting> Take(std::string_view key);
  // Empty when not set.
  std::string TakeValue(std::string_view key);
  // Takes both keys. Returns the value of `shared`, a flag that several mechanisms use, or else
  // that of `own`, one mechanism's property.
  std::string TakeEither(std::string_view shared, std::string_view own);
  // The settings that begin with `prefix`, by the rest of their names.
  std::map<std::string, Setting> TakeAll(std::string_view prefix);
  // Moves the settings that begin with `prefix` to `library`.
  void PassOn(std::string_view prefix);
  // Drops the settings that begin with `prefix`; throws for one that may not go unused.
  void RefuseRest(std::string_view prefix, const std::string& reason);

  Properties library;                 // What connections are made with.
  std::vector<std::string> warnings;  // For the log, once for each new login.

 private:
  std::map<std::string, Setting, std::less<>> settings_;
};

// `value`, unless it is empty: then it throws BadSetting to say that `mechanism` needs `what`.
std::string Required(std::string value, std::string_view mechanism, std::string_view what);

// The content of the file that `path` names. These throw BadSetting.
std::string BytesOf(const Setting& path);
std::string TextOf(const Setting& path);
// The one line that is not blank, with its spaces and without its line ending.
std::string SecretOf(const Setting& path);

}  // namespace lagwatch::kafka
