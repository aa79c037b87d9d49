// What the options of Apache Kafka's, Amazon's and Strimzi's login modules mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kafka/login/client_settings.h"
#include "kafka/login/java_syntax.h"

namespace lagwatch::kafka {

struct JavaClasses {
  // Whose callback handler reads the options of OAuthBearerLoginModule.
  enum class Handler : std::uint8_t { kNone, kApache, kStrimzi, kAmazon };

  Handler handler = Handler::kNone;
  std::string retriever;  // sasl.oauthbearer.jwt.retriever.class, or empty.
};

struct JavaLogin {
  JaasEntry entry;  // Empty where only classes are named.
  std::string origin;
};

// The SASL mechanism that a module serves; for SCRAM, the prefix that its two mechanisms share.
// None for a module that lagwatch does not know.
std::optional<std::string_view> MechanismOf(std::string_view login_module);

// Translates the JAAS options into settings, without replacing any that is set. An option that the
// module would not read gets a warning. Throws BadSetting.
void AddJavaLogin(const JavaLogin& login, const JavaClasses& classes, ClientSettings& settings);

}  // namespace lagwatch::kafka
