#include "kafka/login/sasl.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <format>

#include "kafka/login/aws_login.h"
#include "kafka/login/java_login.h"

namespace lagwatch::kafka {
namespace {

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
  // Kafka's PLAIN takes no notice of it either.
  login.delegation_token = settings.Take(kDelegationToken) && mechanism != "PLAIN";
}

KerberosLogin TakeKerberos(ClientSettings& settings) {
  KerberosLogin login{.principal = settings.TakeEither("sasl.username", "sasl.kerberos.principal"),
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

  login.ticket_cache = settings.TakeValue(kTicketCache);
  settings.PassOn("sasl.kerberos.service.name");
  settings.library["sasl.kerberos.min.time.before.relogin"] = "0";  // Or the library runs kinit.
  settings.Take(kNoHandshake);  // kafka_exporter applies it to every mechanism but this.
  return login;
}

}  // namespace

Login TakeSasl(ClientSettings& settings, const std::string& servers) {
  TranslateJavaLogin(settings);
  const std::string mechanism = TakeMechanism(settings);
  Login login{.mechanism = mechanism == kAwsMechanism ? "OAUTHBEARER" : mechanism};
  settings.library["sasl.mechanisms"] = login.mechanism;
  if (mechanism == "GSSAPI") {
    login.kerberos = TakeKerberos(settings);
  } else if (mechanism == kAwsMechanism) {
    login.tokens = TokenLogin{.source = TakeAwsIam(settings, servers)};
  } else if (mechanism == "OAUTHBEARER") {
    login.tokens = TakeTokenLogin(settings);
  } else {
    TakePassword(settings, mechanism, login);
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
